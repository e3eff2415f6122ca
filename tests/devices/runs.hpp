#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/program.hpp"

namespace equilux::test {

using Arguments = std::vector<std::string>;
using Variables = decltype(Command::environment);

/// A JSON document's values by their pointers, such as "/devices/0/id". This keeps the parser in one file.
class FlatJson {
public:
    FlatJson() = default;
    explicit FlatJson(const std::string& text);

    bool has(const std::string& pointer) const { return values_.contains(pointer); }
    const std::string& text(const std::string& pointer) const { return values_.at(pointer); }
    double number(const std::string& pointer) const { return std::stod(text(pointer)); }
    /// The pointers of an array's items.
    std::vector<std::string> items(const std::string& pointer) const;

private:
    std::map<std::string, std::string> values_;
};

struct Run : Outcome {
    FlatJson json;        ///< What it printed, or a render's report.
    std::string picture;  ///< A digest of a render's PFM; empty if it wrote none.
    double brightness = 0;

    bool says(const std::string& part) const { return err.find(part) != std::string::npos; }
};

/// These see PoCL alone, with two threads unless the variables say otherwise, through the fault layer.
/// `launcher` goes before the program, as taskset does.
Run run_on_pocl(const Arguments& arguments, Variables variables = {}, const Arguments& launcher = {});
Run run_json(Arguments arguments, const Variables& variables = {}, const Arguments& launcher = {});
/// The built-in scene; small, unless the arguments say otherwise.
Run run_render(Arguments arguments, const Variables& variables = {}, const Arguments& launcher = {});

/// Makes PoCL list `gpus` devices that claim to be GPUs and fail at work-groups over 100, and then its CPU.
Variables fake_gpus(int gpus);

/// What a program is to find in /sys, /proc and /dev. ASan cannot start behind the library that does this.
class FakeSystem {
public:
    void put(const std::string& path, const std::string& text) const { put_file(root / path, text); }
    Variables variables(Variables others = {}) const;

    TemporaryFolder root;
};

}  // namespace equilux::test
