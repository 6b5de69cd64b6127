// Random deploys, rollbacks, removals and crashes must leave the host agreeing with a model of its registry.
#include <rapidcheck.h>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class RegistryModel : public HostTest {
 protected:
  static constexpr std::size_t kVersionsKept = 5;
  static inline const std::array<std::string, 3> kNames{"a", "b", "c"};

  void apply(unsigned action, const std::string& name) {
    std::vector<std::string>& versions = model_[name];
    const std::string path = "/api/v1/plugins/" + name;
    if (action < 8) {
      const std::string version = "v" + std::to_string(++deploys_);
      RC_ASSERT(server.deploy(name, Jar::probe(version).bytes()).status == (versions.empty() ? 201 : 200));
      versions.push_back(version);
      if (versions.size() > kVersionsKept) versions.erase(versions.begin());
    } else if (action < 13) {
      RC_ASSERT(server.request("POST", path + "/rollback").status == (versions.empty()       ? 404
                                                                      : versions.size() == 1 ? 409
                                                                                             : 200));
      if (versions.size() > 1) versions.pop_back();
    } else if (action < 15) {
      RC_ASSERT(server.deploy(name, Jar::probe("throws").bytes()).status == 500);
    } else if (action < 17) {
      RC_ASSERT(server.deploy(name, "no jar").status == 422);
    } else if (action < 19) {
      remove(name);
    } else {
      server.kill();
      start({});
    }
  }

  void remove(const std::string& name) {
    RC_ASSERT(unload(name).status == (model_[name].empty() ? 404 : 200));
    model_[name].clear();
  }

  void check() {
    for (const std::string& name : kNames) {
      const Reply reply = call(name, "version");
      RC_ASSERT(reply.status == (model_[name].empty() ? 404 : 200));
      if (!model_[name].empty()) RC_ASSERT(reply.body == model_[name].back());
    }
  }

 private:
  std::map<std::string, std::vector<std::string>> model_;
  unsigned deploys_ = 0;
};

TEST_F(RegistryModel, AgreesAfterEveryOperation) {
  setenv("RC_PARAMS", "seed=1 max_success=6 noshrink=1", /* overwrite */ 0);
  start({});
  EXPECT_TRUE(rc::check([this] {
    const auto below = [](std::size_t limit) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<unsigned>(0, limit));
    };
    for (const std::string& name : kNames) remove(name);
    for (int step = 0; step < 40; ++step) {
      const unsigned action = below(20);
      apply(action, kNames.at(below(kNames.size())));
      check();
    }
  }));
}

}  // namespace
}  // namespace jarhost::e2e
