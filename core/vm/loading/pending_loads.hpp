// The classes that threads are in the middle of loading, so that each can keep from blocking another for ever.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

// While it exists, the calling thread is loading `name` in `loader`. With `supertype` it has the class file, and is
// loading that.
class PendingLoad {
 public:
  PendingLoad(const Loader& loader, std::string_view name, std::string_view supertype = {});
  PendingLoad(const PendingLoad&) = delete;
  PendingLoad& operator=(const PendingLoad&) = delete;
  ~PendingLoad();

  // Whether the calling thread is loading a supertype of that class.
  static bool is_deriving(const Loader& loader, std::string_view name);
  // The supertype of that class which another thread is loading.
  static std::optional<std::string> supertype_awaited_elsewhere(const Loader& loader, std::string_view name);
  // Whether another thread is loading that class. If so, its is_awaited() holds from now on.
  static bool await(const Loader& loader, std::string_view name);

  [[nodiscard]] bool is_awaited() const { return is_awaited_; }

 private:
  enum class Whose : u8 { Own, Others };
  static PendingLoad* find(const Loader& loader, std::string_view name, Whose whose, bool has_supertype);

  const Loader& loader_;
  std::string_view name_;
  std::string_view supertype_;
  const Thread* thread_;
  std::atomic<bool> is_awaited_ = false;
};

// Lets one thread at a time define a class of the JDK's image, so that no record is built in vain. No thread can wait
// for ever, since those classes have no circles among their supertypes.
class ImageClassClaim {
 public:
  ImageClassClaim(Thread& thread, std::string_view name);
  ImageClassClaim(const ImageClassClaim&) = delete;
  ImageClassClaim& operator=(const ImageClassClaim&) = delete;
  ~ImageClassClaim();

 private:
  std::string_view name_;
  const Thread* thread_;
};

}  // namespace jarhost::vm
