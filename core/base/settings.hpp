#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// What the environment and the system's small files say. Whatever is missing is empty.
namespace ferry {

std::string environment_variable(char const* name);

/// Trimmed.
std::string first_line(std::filesystem::path const& file);

/// What follows a word, in one of the kernel's files of words and values.
std::string word_after(std::filesystem::path const& file, std::string_view key);
std::optional<std::uint64_t> number_after(std::filesystem::path const& file, std::string_view key);

}  // namespace ferry
