#include "http/message.hpp"
#include "http/multipart.hpp"
#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

// The file's name and content.
std::pair<std::string, std::string> read_form(std::string_view form, std::size_t piece = 1 << 20) {
  std::string content;
  http::FormFileReader reader(R"(Multipart/Form-Data; charset=UTF-8; boundary="a;b")", "jar",
                              [&](std::string_view bytes) { content += bytes; });
  for (std::size_t at = 0; at < form.size(); at += piece) reader.feed(form.substr(at, piece));
  return {reader.finish(), content};
}

std::string form_part(const std::string& disposition, const std::string& content = "x") {
  return "--a;b\r\ncontent-disposition: form-data; " + disposition + "\r\nContent-Type: a/b\r\n\r\n" + content + "\r\n";
}

TEST(Form, GivesTheSameFileHoweverTheBytesArrive) {
  const std::string content = "\r\n--a;\r\n\r\n--a;c--" + binary_text(300) + "\r\n-";
  const std::string form = "preamble\r\n" + form_part(R"(filename="jar"; name="other")") +
                           form_part(R"(name="jar"; filename="p.jar")", content) + form_part("name=last") +
                           "--a;b--\r\nend";
  for (std::size_t piece = 1; piece <= form.size(); ++piece) {
    ASSERT_EQ(read_form(form, piece), std::pair(std::string("p.jar"), content)) << piece;
  }
}

TEST(Form, ReadsFileNamesAsClientsSendThem) {
  const auto name_from = [](const std::string& parameters) {
    return read_form(form_part("name=jar; " + parameters) + "--a;b--").first;
  };
  EXPECT_EQ(name_from(R"(filename="C:\Users\me\a b;c.jar")"), "a b;c.jar");
  EXPECT_EQ(name_from(R"(filename="../../up.jar")"), "up.jar");
  EXPECT_EQ(name_from(R"(filename="say \"hi\".jar")"), "say \"hi\".jar");
  EXPECT_EQ(name_from(R"(filename="100%25.jar")"), "100%25.jar");
  EXPECT_EQ(name_from("filename=x.jar; filename*=utf-8''%E6%8F%92.jar"), "插.jar");
}

TEST(Form, NamesWhatIsWrong) {
  const auto expect_refusal = [](const std::string& form, const char* cause) {
    EXPECT_THAT([&] { read_form(form); }, testing::ThrowsMessage<http::Refusal>(HasSubstr(cause)));
  };
  const std::string file = form_part("name=jar; filename=a.jar");
  expect_refusal(file, "cut short");
  expect_refusal(file + file + "--a;b--", "more than one");
  expect_refusal(form_part("name=file; filename=a.jar") + "--a;b--", "no field named jar");
  expect_refusal(form_part("name=jar") + "--a;b--", "no file name");
  expect_refusal("--a;b\r\n" + std::string(20'000, 'h'), "16 KiB");
}

}  // namespace
}  // namespace jarhost::e2e
