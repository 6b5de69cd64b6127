#include "http/upload.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/host/error.hpp"

namespace jarhost::http {
namespace {

[[noreturn]] void throw_storage_error() {
  const int code = errno;
  const bool full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  throw host::Error(full ? host::ErrorKind::StorageFull : host::ErrorKind::Internal,
                    fmt::format("cannot store the upload: {}", std::generic_category().message(code)));
}

}  // namespace

Upload::Upload(const std::string& folder, std::optional<std::string_view> form_type)
    : path_(folder + "/upload-XXXXXX") {
  if (form_type) form_.emplace(*form_type, "multipartFile", [this](std::string_view bytes) { store(bytes); });
  const int descriptor = mkostemp(path_.data(), O_CLOEXEC);
  if (descriptor >= 0) file_.reset(fdopen(descriptor, "w"));
  if (!file_) throw_storage_error();
}

Upload::~Upload() { unlink(path_.c_str()); }

void Upload::receive(std::string_view bytes) {
  if (form_) {
    form_->feed(bytes);
  } else {
    store(bytes);
  }
}

void Upload::finish() {
  if (form_) file_name_ = form_->finish();
  if (std::fclose(file_.release()) != 0) throw_storage_error();
}

void Upload::store(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) throw_storage_error();
}

}  // namespace jarhost::http
