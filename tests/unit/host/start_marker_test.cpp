#include "core/host/state/start_marker.hpp"

#include <gtest/gtest.h>

#include "core/host/state/workspace.hpp"

namespace jarhost::host {
namespace {

void die_while_starting(const std::string& folder, const std::string& plugin, int signal) {
  StartMarker marker(folder);
  marker.begin("sound");
  marker.end();
  marker.begin(plugin);
  signal == SIGABRT ? std::abort() : static_cast<void>(std::raise(signal));
}

TEST(StartMarkers, OneCrashIsEnough) {
  const Workspace workspace(std::nullopt);
  EXPECT_EXIT(die_while_starting(workspace.folder(), "p", SIGABRT), testing::KilledBySignal(SIGABRT), "");
  EXPECT_EQ(StartMarker(workspace.folder()).culprit(), "p");
  EXPECT_EQ(StartMarker(workspace.folder()).culprit(), "");
}

TEST(StartMarkers, AKillIsBlamedOnlyTheThirdTimeRunning) {
  const Workspace workspace(std::nullopt);
  for (const auto& [plugins, culprit] : {std::pair("pp", ""), std::pair("ppqp", ""), std::pair("ppp", "p")}) {
    for (const char plugin : std::string_view(plugins)) {
      EXPECT_EXIT(die_while_starting(workspace.folder(), {plugin}, SIGKILL), testing::KilledBySignal(SIGKILL), "");
    }
    EXPECT_EQ(StartMarker(workspace.folder()).culprit(), culprit) << plugins;
  }
}

TEST(Workspaces, OnlyAbandonedTemporaryFoldersAreSwept) {
  const Workspace outer(std::nullopt);
  const auto sweep_inside = [&] {
    ::setenv("TMPDIR", outer.folder().c_str(), 1);
    const Workspace live(std::nullopt);
    const std::string abandoned = outer.folder() + "/jarhost-ephemeral-killed";
    make_folder(abandoned + "/loads.tmp");
    Workspace::sweep_abandoned();
    std::_Exit(is_folder(live.folder()) && is_folder(outer.loads()) && !is_folder(abandoned) ? 0 : 1);
  };
  EXPECT_EXIT(sweep_inside(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace jarhost::host
