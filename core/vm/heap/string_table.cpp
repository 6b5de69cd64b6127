#include "core/vm/heap/string_table.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/jdk/strings.hpp"

namespace jarhost::vm {
namespace {

std::string_view stored_bytes(Object* string) {
  Array* value = string_value.get(string);
  return {value->data<char>(), static_cast<std::size_t>(value->length)};
}

// Open addressing. An entry whose string has died keeps its hash, so that probes pass over it, until the next rebuild.
class StringTable {
 public:
  Object* intern(Object* string) {
    const std::string_view bytes = stored_bytes(string);
    const u32 hash = static_cast<u32>(std::hash<std::string_view>{}(bytes)) | kOccupied;
    const std::lock_guard lock{mutex_};
    if (occupied_ * 3 >= entries_.size() * 2) rebuild();
    for (u32 place = home_of(hash); entries_[place].hash != 0; place = home_of(place + 1)) {
      Object* other = decode(entries_[place].string);
      if (entries_[place].hash == hash && other != nullptr && string_coder.get(other) == string_coder.get(string) &&
          stored_bytes(other) == bytes) {
        return other;
      }
    }
    insert({hash, encode(string)});
    return string;
  }

  void visit_strings(RootVisitor visit, bool only_young) {
    if (only_young) {
      for (const u32 place : young_) visit(entries_[place].string);
    } else {
      for (Entry& entry : entries_) {
        if (entry.string != Ref::Null) visit(entry.string);
      }
    }
    std::erase_if(young_, [this](u32 place) { return !is_young(entries_[place].string); });
    if (!only_young && live_count() * 16 < entries_.size() && entries_.size() > kLeastSize) rebuild();
  }

 private:
  struct Entry {
    u32 hash;
    Ref string;
  };
  static constexpr u32 kOccupied = 1U << 31;
  static constexpr std::size_t kLeastSize = 4096;

  [[nodiscard]] u32 home_of(u32 hash) const { return hash & static_cast<u32>(entries_.size() - 1); }
  [[nodiscard]] std::size_t live_count() const {
    return std::ranges::count_if(entries_, [](Entry entry) { return entry.string != Ref::Null; });
  }

  void insert(Entry entry) {
    u32 place = home_of(entry.hash);
    while (entries_[place].hash != 0) place = home_of(place + 1);
    entries_[place] = entry;
    ++occupied_;
    if (is_young(entry.string)) young_.push_back(place);
  }

  void rebuild() {
    const std::size_t size = std::max(kLeastSize, std::bit_ceil(live_count() * 5 / 2));
    const std::vector<Entry> before = std::exchange(entries_, std::vector<Entry>(size));
    occupied_ = 0;
    young_.clear();
    for (const Entry entry : before) {
      if (entry.string != Ref::Null) insert(entry);
    }
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::vector<u32> young_;  // The places that a minor collection must look at.
  std::size_t occupied_ = 0;
};

StringTable& interned_strings = *new StringTable;

}  // namespace

Object* intern_string(Object* string) { return interned_strings.intern(string); }

void visit_interned_strings(RootVisitor visit, bool only_young) { interned_strings.visit_strings(visit, only_young); }

}  // namespace jarhost::vm
