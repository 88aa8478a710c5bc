#include "core/target/target.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/io/text_file.h"

namespace shapescope {
namespace {

constexpr Int kMostTargetBytes = Int{4} << 20;

/// The runs of characters that a name can have.
std::vector<std::string_view> nameTokens(std::string_view text) {
    const auto isOfName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == ':'; };
    std::vector<std::string_view> tokens;
    for (auto start = text.begin(); (start = std::find_if(start, text.end(), isOfName)) != text.end();) {
        const auto end = std::find_if_not(start, text.end(), isOfName);
        tokens.emplace_back(start, end);
        start = end;
    }
    return tokens;
}

/// "5" is at most 5; else "3-5" or "11-".
Interval rangeFrom(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::string_view high = trimmed(dash == std::string_view::npos ? text : text.substr(dash + 1));
    const MaybeInt min = dash == std::string_view::npos ? 0 : parseInt(trimmed(text.substr(0, dash)));
    const MaybeInt max = high.empty() && !text.empty() ? kInfinity : parseInt(high);
    if (!min || !max || *max < *min)
        throw Error(fmt::format("\"{}\" is no range such as 5, 3-5 or 11-", shortened(text, 40)));
    return {*min, *max};
}

/// Returns false if `key` names no limit.
bool setLimit(Target::Limits& limits, std::string_view key, std::string_view value) {
    if (key == "rank") {
        limits.ranks = rangeFrom(value);
    } else if (key == "opset") {
        limits.opsets = rangeFrom(value);
    } else if (key == "dynamic") {
        if (!hasWord("yes no inputs", value)) throw Error("dynamic must be yes, no or inputs");
        limits.takesDynamicSizes = value != "no";
        limits.takesSizesFromData = value == "yes";
    } else if (key == "dtypes") {
        for (const std::string_view name : nameTokens(value)) {
            if (findDType(name) == DType::Unknown) throw Error(fmt::format("{} is not a dtype", shortened(name, 40)));
            limits.dtypes.insert(findDType(name));
        }
    } else {
        return false;
    }
    return true;
}

void addOperators(Target& target, std::string_view names, const Target::Limits& limits) {
    for (std::string_view name : nameTokens(names)) {
        Target::Entry entry{"", limits};
        if (const std::size_t colons = name.rfind("::"); colons != std::string_view::npos) {
            entry.qualifier = name.substr(0, colons);
            name.remove_prefix(colons + 2);
        }
        // A dotted name may end in an overload.
        for (const std::string_view part : split(name, '.') | std::views::reverse | std::views::take(2)) {
            const std::string key = operatorKey(part);
            if (!key.empty() && !parseInt(key)) target.entries.emplace(key, entry);
        }
    }
}

void readTargetLine(Target& target, std::string_view line) {
    const std::size_t colon = line.find(": ");
    const std::string key = asciiLower(trimmed(line.substr(0, colon)));
    const std::string_view value = colon == std::string_view::npos ? "" : trimmed(line.substr(colon + 1));
    if (!value.empty()) {
        if (key == "name") target.name = value;
        if (key == "source") target.source = value;
        if (key == "formats") target.formats = value;
        if (hasWord("name source formats", key) || setLimit(target.limits, key, asciiLower(value))) return;
    }
    const std::string clauses = asciiLower(value);
    if (!hasWord("dtypes rank opset dynamic", clauses.substr(0, clauses.find(' '))))
        return addOperators(target, line, {});
    Target::Limits limits;
    for (const std::string_view each : split(clauses, ';')) {
        const std::string_view clause = trimmed(each);
        const std::size_t space = std::min(clause.find(' '), clause.size());
        if (!clause.empty() && !setLimit(limits, clause.substr(0, space), trimmed(clause.substr(space))))
            throw Error(fmt::format("\"{}\" must start with dtypes, rank, opset or dynamic", shortened(clause, 40)));
    }
    addOperators(target, line.substr(0, colon), limits);
}

} // namespace

bool Target::isFor(const Model& model) const {
    return formats.empty() || hasWord(formats, model.format);
}

std::string operatorKey(std::string_view name) {
    std::string key = asciiLower(name);
    std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
    return key;
}

Target parseTarget(std::string_view text, std::string name) {
    if (std::ssize(text) > kMostTargetBytes) throw Error("a target may have at most 4 MiB");
    Target target{std::move(name)};
    for (Int number = 1; const std::string_view line : split(text, '\n')) {
        try {
            readTargetLine(target, trimmed(line.substr(0, line.find('#'))));
        } catch (const Error& error) {
            throw Error(fmt::format("line {}: {}", number, error.what()));
        }
        ++number;
    }
    if (target.entries.empty()) throw Error("it names no operator");
    return target;
}

Target loadTarget(const std::string& nameOrPath) {
    std::vector<std::string> names;
    for (const auto& [name, text] : bundledTargets()) {
        if (name == nameOrPath) return parseTarget(text, nameOrPath);
        names.emplace_back(name);
    }
    std::error_code missing;
    if (!std::filesystem::exists(nameOrPath, missing))
        throw Error(fmt::format("the target {} is no file, and none of: {}", nameOrPath, listed(names)));
    try {
        const InputFile file(nameOrPath);
        const std::string text = decodedText(file.bytes(), kMostTargetBytes, "a target");
        if (text.find('\0') != std::string::npos) throw Error("it is not text");
        return parseTarget(text, file.path().filename().string());
    } catch (const Error& error) {
        throw Error(fmt::format("the target {}: {}", nameOrPath, error.what()));
    }
}

} // namespace shapescope
