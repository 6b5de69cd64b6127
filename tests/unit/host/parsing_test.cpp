#include <gmock/gmock.h>

#include "core/host/jars/manifest.hpp"
#include "core/host/jars/services.hpp"
#include "core/host/state/record.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

using testing::ElementsAre;

TEST(Text, PrintableKeepsTextAndSpellsOutControls) {
  EXPECT_EQ(printable("插件\t😀"), "插件\t😀");
  EXPECT_EQ(printable("a\nb\r\x1b"), "a\\nb\\x0d\\x1b");
  EXPECT_EQ(printable("a\xff"
                      "b"),
            "ab");
}

TEST(Text, PercentEncodingRoundTrips) {
  EXPECT_EQ(percent_encoded("/a b!/中+%.jar"), "/a%20b%21/%E4%B8%AD%2B%25.jar");
  EXPECT_EQ(percent_decoded("%E4%b8%AD+%zz%20%2"), "中+%zz %2");
  EXPECT_EQ(percent_decoded("%41"), "A");
}

TEST(Text, SizesAreRounded) {
  EXPECT_EQ(in_units(1023), "1023 bytes");
  EXPECT_EQ(in_units(1536), "1.5 KiB");
  EXPECT_EQ(in_units(kMaxUnpackedBytes), "4 GiB");
}

TEST(Text, TheClosestNamesComeFirst) {
  const std::vector<std::string> names{"a", "b", "billing-1.0-SNAPSHOT", "c", "d", "e", "filling"};
  EXPECT_EQ(closest_names("Billing", names), "billing-1.0-SNAPSHOT, filling, b, a, c and 2 more");
}

TEST(Manifests, LinesAreUnfoldedAndSectionsFallBackOnTheMainOne) {
  const Manifest manifest(
      "\xEF\xBB\xBFTitle: \xE4\xB8\r\n \xAD\r\nSEALED: true\r\n\r\nName: a/\r\n b/\r\nSealed: false");
  EXPECT_EQ(manifest.find("title"), "中");
  EXPECT_EQ(manifest.find("Sealed"), "true");
  EXPECT_EQ(manifest.find("Sealed", "a/b/"), "false");
  EXPECT_EQ(manifest.find("Title", "a/b/"), "中");
  EXPECT_EQ(manifest.find("Name"), std::nullopt);
}

TEST(Services, NamesKeepTheirOrderAndAppearOnce) {
  std::vector<std::string> names{"z.First"};
  parse_services("b.B$Inner # why\r\n\t包.类 \nz.First\nb.B$Inner", "file", names);
  EXPECT_THAT(names, ElementsAre("z.First", "b.B$Inner", "包.类"));
  for (const char* bad : {"a.B c.D", "1a", "a/B", "a.B;"})
    EXPECT_THROW(parse_services(bad, "file", names), Error) << bad;
}

TEST(Records, OnlyPlainTextCanNameAPlugin) {
  EXPECT_EQ(plugin_name("报表 1+1.JAR"), "报表 1+1");
  for (const char* bad : {"", ".jar", "..", "...jar", "a/b", "a\nb", "\xff"})
    EXPECT_THROW(plugin_name(bad), Error) << bad;
}

TEST(Records, ASecretStaysSecretUntilItIsUnset) {
  Record record;
  const auto secrets = [&](const Reconfiguration& change) {
    record.reconfigure(change);
    std::string marks;
    for (const Setting& setting : record.settings) marks += setting.secret ? 's' : '-';
    return marks;
  };
  EXPECT_EQ(secrets({{{"a", "1", true}, {"b", "1", false}, {"c.apiKey", "1", false}}, {}, {}}), "s-s");
  EXPECT_EQ(secrets({{{"a", "2", false}}, {}, {}}), "s-s");
  EXPECT_EQ(secrets({{{"a", "3", false}}, {"a", "c.apiKey"}, {}}), "--");
  EXPECT_THROW(secrets({{{"d", std::string(70'000, 'x'), false}}, {}, {}}), Error);
  EXPECT_EQ(record.settings.size(), 2);
}

}  // namespace
}  // namespace jarhost::host
