// Every command and option.
#include "lite/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "lite/authoring.hpp"
#include "lite/builtin_jvm.hpp"
#include "lite/failure.hpp"
#include "lite/option_sources.hpp"
#include "lite/quantities.hpp"
#include "lite/remote.hpp"
#include "lite/serve.hpp"

namespace jarhost::lite {
namespace {

CLI::Option* add_list(CLI::App& command, const std::string& names, std::vector<std::string>& values,
                      const std::string& help) {
  return command.add_option(names, values, help)->allow_extra_args(false);
}

void add_duration(CLI::App& command, const std::string& name, std::chrono::milliseconds& value,
                  const std::string& help) {
  const auto store = [&value](std::uint64_t count) { value = std::chrono::milliseconds(count); };
  command.add_option_function<std::uint64_t>(name, store, help)->transform(milliseconds(1))->type_name("TIME");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "jarhost " JARHOST_VERSION);
    app_.footer("Exit codes: 0 done, 1 failed, 2 bad usage, 3 no answer from the host, 4 not allowed.");
    app_.require_subcommand(0, 1);
    serve_.host.jvm.builtin_library = builtin_jvm_library();
    add_serve();
    add_remote("token", "Print the token, and a link that signs in to the console", [this] { print_token(remote_); });
    add_plugin_commands();
    add_call();
    add_config();
    add_authoring();
    app_.add_subcommand("java", "Run a Java program on the built-in JVM; takes what `java` takes");
  }

  void run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {  // --help or --version
      app_.exit(request);
      return;
    } catch (const CLI::ParseError& error) {
      throw Failure(ExitCode::Usage, fmt::format("{}; see --help", error.what()));
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      throw Failure(ExitCode::Usage, "name a command");
    }
  }

 private:
  void add_jvm_options(CLI::App& command) {
    host::JvmOptions& jvm = serve_.host.jvm;
    command.add_option("--classpath", jvm.classpath, "Jars that every plugin sees: a.jar:b.jar or lib/*")
        ->type_name("PATH");
    command.add_option("--jvm", jvm.choice, "auto, builtin, system, or a JDK's home [auto]")->type_name("JVM");
    add_list(command, "-J,--jvm-options", jvm.arguments, "A JVM option, as in -J-Xmx2g")->type_name("OPTION");
  }

  void add_serve() {
    CLI::App& command = *app_.add_subcommand("serve", "Run the host");
    command.footer(
        "Each option may also come from the environment (--plugin-memory is JARHOST_PLUGIN_MEMORY) or from\n"
        "the --config file (plugin-memory = \"256m\"), in that order of precedence.");
    host::Options& host = serve_.host;
    http::ServerOptions& server = serve_.server;
    command.add_option("--config", options_file_, "A TOML file of these options")
        ->type_name("FILE")
        ->configurable(false);
    command.add_option("--root", host.root, "Where /rootJars and /loadFromRoot look [.]")
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("DIR");
    command.add_option("--bind", server.bind, "The listener's address [127.0.0.1]")->type_name("ADDR");
    command.add_option("--port", server.port, "The listener's port; 0 picks a free one [8080]")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    command
        .add_option("--public", server.public_listener, "A second listener with only /p/... and the probes, no token")
        ->type_name("ADDR:PORT");
    add_jvm_options(command);
    command.add_option("--state", state_dir_, "Where installed plugins are kept [ROOT/.jarhost]")->type_name("DIR");
    command.add_flag("--ephemeral", ephemeral_, "Keep nothing");
    command.add_flag("--watch", host.watch, "Load, swap and unload as jars come and go in the root");
    add_duration(command, "--timeout", host.limits.timeout, "For one call into a plugin [30s]");
    command
        .add_option("--plugin-memory", host.limits.memory_bytes, "For one plugin, as in 256m [a quarter of the heap]")
        ->transform(bytes(host::kLeastMemoryLimitBytes))
        ->type_name("SIZE");
    command.add_option("--plugin-threads", host.limits.threads, "For one plugin [256]")
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->type_name("N");
    add_duration(command, "--client-timeout", server.client_timeout, "For a client that stalls in a request [30s]");
    command.add_option("--tls-cert", server.tls_certificate, "Serve HTTPS, with this PEM certificate chain")
        ->type_name("FILE");
    command.add_option("--tls-key", server.tls_key, "Its private key")->type_name("FILE");
    add_token_file(command, serve_.token_file);
    command.add_option("--log-level", serve_.log_level, "[info]")
        ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
        ->type_name("LEVEL");
    command.add_option("--log-format", serve_.log_format, "[text]")
        ->check(CLI::IsMember({"text", "json"}))
        ->type_name("FORMAT");
    command.callback([this, &command] { run_serve(command); });
  }

  void run_serve(CLI::App& command) {
    const bool typed_state = !state_dir_.empty();
    if (typed_state && ephemeral_) throw Failure(ExitCode::Usage, "--state and --ephemeral exclude each other");
    apply_environment(*command.get_option("--config"));
    complete_options(command, options_file_);
    if (serve_.server.tls_certificate.empty() != serve_.server.tls_key.empty()) {
      throw Failure(ExitCode::Usage, "--tls-cert and --tls-key need each other");
    }
    if (state_dir_.empty()) state_dir_ = std::filesystem::path(serve_.host.root) / ".jarhost";
    if (typed_state || !ephemeral_) serve_.host.state_dir = state_dir_;
    serve(serve_);
  }

  static void add_token_file(CLI::App& command, std::string& file) {
    command.add_option("--token-file", file, "Used unless JARHOST_TOKEN is set [~/.local/state/jarhost/token]")
        ->type_name("FILE");
  }

  CLI::App& add_remote(const std::string& name, const std::string& help, std::function<void()> action) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("--url", remote_.url, "The host [JARHOST_URL, else http://127.0.0.1:8080]")->type_name("URL");
    add_token_file(command, remote_.token_file);
    command.add_option("--cacert", remote_.ca_file, "Trust this PEM certificate for an https URL")
        ->check(CLI::ExistingFile.description(""))
        ->type_name("FILE");
    command.add_flag("--json", remote_.json, "Print JSON, for scripts");
    return *command.callback([&command, action = std::move(action)] {
      for (const char* option : {"--url", "--token-file", "--cacert"}) apply_environment(*command.get_option(option));
      action();
    });
  }

  CLI::Option* add_name(CLI::App& command) { return command.add_option("NAME", name_, "The plugin")->type_name(""); }

  void add_plugin_commands() {
    CLI::App& put = add_remote("deploy", "Install a jar, or swap it in for the running version",
                               [this] { deploy(remote_, path_, name_); });
    put.add_option("JAR", path_, "The jar to upload")->required()->type_name("");
    put.add_option("--name", name_, "The plugin's name [the file's, less .jar]")->type_name("NAME");

    add_name(add_remote("ls", "List the plugins, or show one",
                        [this] { name_.empty() ? list_plugins(remote_) : show_plugin(remote_, name_); }));

    CLI::App& logs = add_remote("logs", "Print a plugin's log, or that of all",
                                [this] { print_logs(remote_, name_, lines_, follow_); });
    add_name(logs);
    logs.add_flag("-f,--follow", follow_, "Go on printing new lines");
    logs.add_option("-n,--lines", lines_, "How many earlier lines [200]")->type_name("N");

    add_name(add_remote("rollback", "Swap the previous version back in", [this] {
      roll_back(remote_, name_);
    }))->required();

    CLI::App& rm = add_remote("rm", "Unload a plugin, and forget its versions and settings",
                              [this] { remove_plugin(remote_, name_, chains_); });
    add_name(rm)->required();
    CLI::App& unloads =
        add_remote("unloads", "Print the recent unload reports", [this] { list_unloads(remote_, chains_); });
    for (CLI::App* command : {&rm, &unloads}) {
      command->add_flag("--chains", chains_, "Walk the heap for what still refers to the plugin");
    }
  }

  void add_call() {
    CLI::App& command = add_remote("call", "Call a plugin's handler, or execute its boot-pkg providers",
                                   [this] { call_plugin(remote_, name_, call_); });
    add_name(command)->required();
    command.add_option("PATH", call_.path, "What follows /p/NAME, with any query")->type_name("");
    command.add_option("-X,--method", call_.method, "[GET, or POST with --data]")->type_name("METHOD");
    command
        .add_option_function<std::string>(
            "-d,--data", [this](const std::string& data) { call_.data = data; },
            "The body; @FILE reads a file, and @- stdin")
        ->type_name("TEXT");
    add_list(command, "-H,--header", call_.headers, "A header, as in 'Accept: text/html'")->type_name("HEADER");
  }

  void add_config() {
    CLI::App& command = add_remote("config", "Show or change a plugin's settings and limits",
                                   [this] { configure(remote_, name_, config_); });
    command.footer("A limit of 0 returns to the host's.");
    add_name(command)->required();
    command.add_option("SETTINGS", config_.set, "KEY=VALUE pairs to set")->type_name("");
    add_list(command, "--secret", config_.secrets,
             "Set a value that is never shown; without =VALUE, read it from stdin")
        ->type_name("KEY[=VALUE]");
    add_list(command, "--unset", config_.unset, "Remove a setting")->type_name("KEY");
    const auto add_limit = [&](const std::string& name, std::optional<std::uint64_t>& limit, const std::string& help) {
      return command.add_option_function<std::uint64_t>(
          name, [&limit](std::uint64_t value) { limit = value; }, help);
    };
    add_limit("--timeout", config_.timeout_ms, "For one call")->transform(milliseconds(0))->type_name("TIME");
    add_limit("--memory", config_.memory_bytes, "For live objects and classes")->transform(bytes(0))->type_name("SIZE");
    add_limit("--threads", config_.threads, "For live threads")->type_name("N");
  }

  void add_authoring() {
    CLI::App& create = *app_.add_subcommand("new", "Start a plugin project, with Maven");
    create.add_option("DIR", path_, "A new folder, whose name is the plugin's")->required()->type_name("");
    create.add_option("--package", package_, "The Java package [com.example.NAME]")->type_name("NAME");
    create.callback([this] { new_project(path_, package_); });

    CLI::App& check = *app_.add_subcommand("check", "Say whether a jar would load, and why not");
    check.add_option("JAR", path_, "The jar, none of whose code is run")->required()->type_name("");
    add_jvm_options(check);
    check.add_flag("--json", remote_.json, "Print JSON, for scripts");
    check.callback([this, &check] {
      for (const char* option : {"--classpath", "--jvm", "--jvm-options"}) apply_environment(*check.get_option(option));
      check_jar(path_, serve_.host.jvm, remote_.json);
    });
  }

  CLI::App app_{"The Java plugin host where unload really unloads.", "jarhost"};
  ServeOptions serve_;
  std::string options_file_;
  std::string state_dir_;
  bool ephemeral_ = false;
  Remote remote_;
  CallOptions call_;
  ConfigOptions config_;
  std::string name_;
  std::string path_;
  std::string package_;
  std::uint64_t lines_ = 200;
  bool follow_ = false;
  bool chains_ = false;
};

}  // namespace

void run_command_line(int argc, char** argv) { CommandLine().run(argc, argv); }

}  // namespace jarhost::lite
