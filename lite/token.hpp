// The token is JARHOST_TOKEN, else the content of a file that only its owner can read.
#pragma once

#include <optional>
#include <string>

namespace jarhost::lite {

struct Token {
  std::string value;
  std::string source;  // The variable's name or the file's path.
};

// An empty `file` means the user's own: $XDG_STATE_HOME/jarhost/token.
std::optional<Token> find_token(const std::string& file);
Token find_or_make_token(const std::string& file);

}  // namespace jarhost::lite
