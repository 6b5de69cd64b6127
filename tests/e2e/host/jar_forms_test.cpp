// Jars as people ship them, and files that only look like jars.
#include <sys/stat.h>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

constexpr std::string_view kLaunchScript = "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n";

// More entries than a zip without the zip64 extension can count.
std::string zip64_jar() {
  Jar jar = Jar::boot();
  for (int i = 0; i < 66'000; ++i) jar.add(std::to_string(i), "");
  return jar.bytes(false);
}

class JarForms : public HostTest {
 protected:
  void expect_runs(const std::string& name, std::string_view bytes) {
    SCOPED_TRACE(name);
    ASSERT_THAT(load(name, bytes), Answers(200, "jar load successfully"));
    EXPECT_THAT(execute(name), Answers(200, "execute successfully"));
    EXPECT_EQ(count_of(" 中文", log_of(name)), 1);
  }

  void expect_refused(std::string_view bytes, int status, const std::string& cause) {
    const Reply reply = load("bad", bytes);
    EXPECT_THAT(reply, Answers(status, cause));
    EXPECT_THAT(reply.body, StartsWith("load jar failed\n"));
    EXPECT_EQ(server.get("/plugins").body, "{}");
  }

  Jar signed_jar(const Jar& jar) {
    const TempDir folder;
    const std::string path = write_file(folder / "signed.jar", jar.bytes());
    const Arguments store{"-keystore", folder / "keys", "-storepass", "for-tests", "-J-XX:TieredStopAtLevel=1"};
    for (Arguments command :
         {Arguments{in_jdk("bin/keytool"), "-genkeypair", "-keyalg", "EC", "-alias", "a", "-dname", "CN=Test"},
          Arguments{in_jdk("bin/jarsigner"), path, "a"}}) {
      command.insert(command.begin() + 1, store.begin(), store.end());
      const Outcome outcome = run({command});
      if (outcome.code != 0) throw std::runtime_error(outcome.out + outcome.err);
    }
    return Jar::read(path);
  }
};

TEST_F(JarForms, EveryKindOfZipLoads) {
  start();
  const std::string zip64 = zip64_jar();
  expect_runs("deflated", Jar::boot().bytes());
  expect_runs("stored", Jar::boot().bytes(false));
  expect_runs("zip64", zip64);
  expect_runs("script", std::string(kLaunchScript) + Jar::boot().bytes());
  expect_runs("script-zip64", std::string(kLaunchScript) + zip64);
  expect_runs("padded", Jar::boot().bytes() + "\r\n");
  expect_runs("bundled-spi", Jar::boot()
                                 .add_all(Jar::read(built("share/jarhost/jarhost-spi.jar")))
                                 .manifest("Jarhost-Class-Loading: child-first")
                                 .bytes());
}

TEST_F(JarForms, ResourceUrlsWorkBehindALaunchScript) {
  start();
  ASSERT_THAT(load("script", std::string(kLaunchScript) + Jar::probe().bytes()), Answers(200));
  EXPECT_EQ(ask("script", "resources", "version"), "[v1]");
}

TEST_F(JarForms, OfTwoEntriesWithOneNameTheLastCounts) {
  start();
  const std::string jar = Jar::probe().add("twin-a", "first").add("twin-b", "last").bytes(false);
  ASSERT_THAT(load("twins", patched(patched(jar, "twin-b", "twin-a"), "twin-b", "twin-a")), Answers(200));
  EXPECT_EQ(ask("twins", "resource", "twin-a"), "last");
  EXPECT_EQ(ask("twins", "resources", "twin-a"), "[last]") << "which the JDK reads, by its URL";
}

TEST_F(JarForms, EntriesThatTheJdkCannotReadAreRefusedByName) {
  start();
  const auto with_byte = [](std::size_t offset, char value) {
    std::string jar = Jar::boot().add("z.txt", "text").bytes(false);
    jar[jar.rfind("PK\1\2") + offset] = value;
    return jar;
  };
  expect_refused(with_byte(8, 1), 422, "z.txt in bad.jar is encrypted");
  expect_refused(with_byte(10, 12), 422, "z.txt in bad.jar uses compression method 12");
}

TEST_F(JarForms, ServicesFilesAsEditorsSaveThem) {
  start();
  int number = 0;
  for (const char* text :
       {"fixtures.Counting", "# A comment\n\n  fixtures.Counting\t# why\n", "fixtures.Counting\r\n\r\n",
        "\uFEFFfixtures.Counting\r\n", "#\rfixtures.Counting\r", "fixtures.Counting\nfixtures.Counting\n"}) {
    expect_runs("services-" + std::to_string(++number), Jar::boot().add(kBootServices, text).bytes());
  }
}

TEST_F(JarForms, AwkwardNamesAndFoldersWorkInTheCLocale) {
  start({"--state", server.home() / "状态 100%!/state+"}, {{"LC_ALL", "C"}});
  for (const std::string name : {"with space", "a+b", "100%25", "bang!", "插件"}) {
    expect_runs(name, Jar::boot().bytes());
    ASSERT_THAT(load(name + "-probe", Jar::probe().add("资源 +%!.txt", "found").bytes()), Answers(200));
    EXPECT_EQ(ask(name + "-probe", "resources", "资源 +%!.txt"), "[found]");
    EXPECT_THAT(ask(name + "-probe", "class", "fixtures.Probe"), HasSubstr("file=true"));
    EXPECT_EQ(ask(name + "-probe", "save", "kept"), "v1");
  }
  EXPECT_THAT(server.output(), HasSubstr("[插件] run 1 中文\n"));
}

TEST_F(JarForms, LibrariesAreFoundWhereverTheBuildPutThem) {
  start();
  const std::string library = Jar::library('2').bytes();
  put("deps/a b.jar", Jar().manifest("Class-Path: more/b.jar").bytes());
  put("deps/more/b.jar", library);
  put("conf/app.properties", "from a folder");
  const std::map<std::string, Jar> forms{
      {"shaded", Jar::probe().add_all(Jar::library('2'))},
      {"nested", Jar::probe().add("lib/library.jar", library).add("lib/._library.jar", "Mac OS X")},
      {"spring", Jar().add_all(Jar::probe(), "BOOT-INF/classes/").add("BOOT-INF/lib/library.jar", library)},
      {"inner-class-path", Jar::probe().add("x.jar", library).manifest("Class-Path: x.jar")},
      {"class-path",
       Jar::probe().manifest("Class-Path: missing.jar version conf/app.properties conf/ deps/a%20\r\n b.jar")}};
  for (const auto& [name, jar] : forms) ASSERT_THAT(load(name, jar.bytes()), Answers(200)) << name;
  std::filesystem::remove_all(server.root() / "deps");
  for (const auto& [name, jar] : forms) {
    EXPECT_EQ(ask(name, "library"), "library-2") << name;
    EXPECT_EQ(ask(name, "resources", "version"), "[v1]") << name;
  }
  EXPECT_EQ(ask("class-path", "resource", "app.properties"), "from a folder");
  EXPECT_EQ(ask("class-path", "resource", "../shaded.jar"), "none");
  EXPECT_THAT(log_of("class-path"), HasSubstr("names missing.jar in its Class-Path"));
}

TEST_F(JarForms, MultiReleaseJarsShowTheNewestVersionThatFits) {
  start();
  Jar jar = Jar::probe().add_all(Jar::library('1')).add("text", "base");
  jar.add_all(Jar::library('2').add("text", "nine"), "META-INF/versions/9/");
  jar.add_all(Jar::library('3').add("text", "eleven"), "META-INF/versions/11/");
  jar.add_all(Jar::library('4').add("text", "future"), "META-INF/versions/99/");
  deploy("plain", jar);
  deploy("multi", jar.manifest("Multi-Release: true"));
  EXPECT_EQ(ask("plain", "library"), "library-1");
  EXPECT_EQ(ask("multi", "library"), "library-3");
  EXPECT_EQ(ask("multi", "resource", "text"), "eleven");
  EXPECT_EQ(ask("multi", "resources", "text"), "[eleven]");
}

TEST_F(JarForms, ASignedJarLoadsUnlessItWasAltered) {
  start();
  const Jar sound = signed_jar(Jar::probe());
  expect_refused(Jar(sound).add("version", "v2").bytes(), 422, "altered after signing");
  expect_refused(Jar(sound).manifest("Built-By: shade").bytes(), 422, "shaded");
  ASSERT_THAT(load("signed", sound.bytes()), Answers(200));
  EXPECT_THAT(ask("signed", "class", "fixtures.Probe"), HasSubstr("signed=true"));
}

TEST_F(JarForms, TheOriginalMayBeOverwrittenOrDeleted) {
  start();
  const std::string jar = Jar::probe().add_all(Jar::library('1')).bytes();
  ASSERT_THAT(load("overwritten", jar), Answers(200));
  ASSERT_THAT(load("deleted", jar), Answers(200));
  put("overwritten.jar", "rubbish");
  std::filesystem::remove(server.root() / "deleted.jar");
  for (const char* name : {"overwritten", "deleted"}) {
    EXPECT_EQ(ask(name, "library"), "library-1");
    EXPECT_EQ(ask(name, "resources", "version"), "[v1]");
  }
  EXPECT_THAT(load("overwritten"), Answers(200, "jar already exists"));
  EXPECT_TRUE(server.wait_for_output("bytes differ"));
}

TEST_F(JarForms, DamagedFilesAreRefusedByName) {
  start({});
  const std::string sound = Jar::boot().bytes(false);
  expect_refused("", 422, "bad.jar is empty");
  expect_refused("<html>404</html>", 422, "not a zip file");
  expect_refused(sound.substr(0, sound.size() / 2), 422, "truncated");
  expect_refused(sound.substr(0, sound.size() - 1), 422, "truncated");
  expect_refused(patched(sound, "initialised", "initialized"), 422, "CRC error");
  expect_refused(Jar::boot().add("lib/x.jar", "rubbish").bytes(), 422, "lib/x.jar in bad.jar is not a zip");
  // Cut just behind a nested jar, the file ends in a sound directory that is not its own.
  const std::string outer = Jar().add("lib/x.jar", sound).bytes(false);
  expect_refused(outer.substr(0, outer.find(sound) + sound.size()), 422, "truncated");
  EXPECT_EQ(files_in(server.root() / ".jarhost/jars"), 0);
  EXPECT_EQ(files_in(server.root() / ".jarhost/loads.tmp"), 0);
}

TEST_F(JarForms, ProvidersThatDoNotFitAreRefusedByName) {
  start();
  const auto naming = [](const std::string& text) {
    return Jar().add_class("fixtures.Misfits").add(kBootServices, text).bytes();
  };
  expect_refused(naming("fixtures.Absent"), 422,
                 "provider fixtures.Absent, named in META-INF/services/com.demo.spi.BootSpi, is not found");
  expect_refused(naming("fixtures.Misfits"), 422, "does not implement com.demo.spi.BootSpi");
  expect_refused(naming("fixtures.Misfits$Abstract"), 422, "is abstract");
  expect_refused(naming("fixtures.Misfits$Hidden"), 422, "is not public");
  expect_refused(naming("fixtures.Misfits$NeedsArgument"), 422, "no public constructor");
  expect_refused(naming("fixtures.Misfits$Orphan"), 422, "NoClassDefFoundError: fixtures/Counting");
  expect_refused(naming("#\na.B, c.D"), 422, "line 2");
  expect_refused(naming(std::string("\xFF\xFE"
                                    "a\0",
                                    4)),
                 422, "save it as UTF-8");
  expect_refused(Jar::probe().add_provider("fixtures.Neighbour", kHandlerServices).bytes(), 422, "one handler");
  expect_refused(Jar::boot().manifest("Jarhost-Class-Loading: mine").bytes(), 422, "parent-first or child-first");
  expect_refused(Jar::boot().add("fixtures/Counting.class", "rubbish").bytes(), 422, "ClassFormatError");

  Jar too_new = Jar::boot();
  too_new.entries.at("fixtures/Counting.class")[7] = 44 + 77;
  expect_refused(too_new.bytes(), 422, "JDK 77 or later");
}

TEST_F(JarForms, InputPastALimitIsRefused) {
  start();
  std::filesystem::resize_file(put("huge.jar", "PK"), (512 << 20) + 1);
  EXPECT_THAT(load("huge"), Answers(413, "512 MiB"));

  std::string many = zip64_jar();
  many.replace(many.rfind("PK\6\6") + 32, 3, "\x21\xA1\x07");  // The count, now 500,001.
  expect_refused(many, 413, "500001 entries");
  expect_refused(many + std::string(60'000, ' '), 413, "500001 entries");

  expect_refused(Jar::boot().manifest(std::string(16 << 20, '\n')).bytes(), 413, "MANIFEST.MF in bad.jar is larger");
  expect_refused(Jar::boot().add(kBootServices, std::string(2 << 20, '\n')).bytes(), 413, "larger than 1 MiB");
  Jar crowded = Jar::boot();
  for (int i = 0; i <= 5000; ++i) crowded.add("lib/" + std::to_string(i) + ".jar", "");
  expect_refused(crowded.bytes(false), 413, "holds 5001 jars");

  std::string bomb = Jar().add("a", "x").add("b", "x").bytes();
  for (const std::size_t entry : {bomb.find("PK\1\2"), bomb.rfind("PK\1\2")}) bomb[entry + 27] = '\xC0';  // 3 GiB each.
  expect_refused(bomb, 413, "4 GiB");
}

TEST_F(JarForms, NamesStayInsideTheRoot) {
  start();
  const std::string outside = write_file(server.home() / "outside.jar", Jar::boot().bytes());
  put("billing.jar", Jar::boot().bytes());
  std::filesystem::create_directory(server.root() / "folder.jar");
  std::filesystem::create_directory_symlink(server.home().path(), server.root() / "link");
  ASSERT_EQ(::mkfifo((server.root() / "pipe.jar").c_str(), 0600), 0);
  EXPECT_THAT(load(std::filesystem::relative(outside, server.root().path())), Answers(403, "outside the root"));
  EXPECT_THAT(load(outside), Answers(403, "outside the root"));
  EXPECT_THAT(load("link/outside"), Answers(403, "outside the root"));
  EXPECT_THAT(load("folder"), Answers(400, "is a folder"));
  EXPECT_THAT(load("pipe"), Answers(400, "special file"));
  EXPECT_THAT(load("a\nb"), Answers(400, "cannot name a plugin"));
  EXPECT_THAT(load("biling"), Answers(404, "the root holds: billing"));
  EXPECT_EQ(server.get("/rootJars").json(), (Json{{"billing", "./billing.jar"}}));
  EXPECT_EQ(server.get("/plugins").body, "{}");
}

}  // namespace
}  // namespace jarhost::e2e
