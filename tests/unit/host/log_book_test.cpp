#include "core/host/logs/log_book.hpp"

#include <gmock/gmock.h>

namespace jarhost::host {
namespace {

class LogBooks : public testing::Test {
 protected:
  void SetUp() override { testing::internal::CaptureStdout(); }
  void TearDown() override { testing::internal::GetCapturedStdout(); }

  std::vector<std::string> texts(std::string_view plugin, std::uint64_t after = 0, std::size_t limit = 100'000) {
    std::vector<std::string> all;
    for (const LogLine& line : book.read(plugin, after, limit)) all.push_back(line.text);
    return all;
  }

  LogBook book;
};

TEST_F(LogBooks, PiecesJoinIntoEachPluginsOwnLines) {
  const auto a = book.open("a");
  a->print(false, "one \xE4\xB8");
  book.open("b")->print(false, "other\r\n");
  a->print(false, "\xAD\n\ntwo");
  a->end_open_lines();
  EXPECT_THAT(texts("a"), testing::ElementsAre("one 中", "", "two"));
  EXPECT_THAT(texts("", 1, 2), testing::ElementsAre("", "two"));
  EXPECT_THAT(texts("b", 1), testing::IsEmpty());
}

TEST_F(LogBooks, ALongLineIsCutBetweenCharacters) {
  std::string line;
  for (int i = 0; i < 20'000; ++i) line += "中";
  book.open("a")->print(false, line + "\n");
  std::string joined;
  for (const std::string& piece : texts("a")) joined += piece;
  EXPECT_GT(texts("a").size(), 1);
  EXPECT_TRUE(joined == line);
}

TEST_F(LogBooks, AFloodIsDroppedAndLeavesOtherLogsAlone) {
  const auto quiet = book.open("quiet");
  quiet->print(false, "still here\n");
  const std::string line = std::string(10'000, 'x') + "\n";
  const auto noisy = book.open("noisy");
  for (int i = 0; i < 20'000; ++i) {
    noisy->print(false, line);
    if (book.read("noisy", 0, 1).at(0).source == "host") break;
  }
  EXPECT_THAT(texts("noisy").back(), testing::HasSubstr("dropping lines"));
  EXPECT_LT(texts("noisy").size(), 30);
  EXPECT_THAT(texts("quiet"), testing::ElementsAre("still here"));
}

TEST_F(LogBooks, OnlySomeLogsOfGonePluginsAreKept) {
  const auto running = book.open("running");
  for (int i = 0; i < 200; ++i) book.open(std::to_string(i))->print(false, "bye\n");
  EXPECT_TRUE(book.has("running"));
  EXPECT_TRUE(book.has("199"));
  EXPECT_FALSE(book.has("0"));
}

}  // namespace
}  // namespace jarhost::host
