#include "core/formats/fx/annotations.h"

#include <algorithm>
#include <utility>

#include "core/formats/pytorch/sympy.h"
#include "core/symbolic/parse.h"

namespace shapescope::fx {
namespace {

/// From after `opening` up to the next of `ends`; empty if there is no such opening.
std::string_view textAfter(std::string_view text, std::string_view opening, std::string_view ends) {
    const std::size_t start = text.find(opening);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + opening.size());
    return text.substr(0, text.find_first_of(ends));
}

DType abbreviatedDType(std::string_view name) {
    static const std::map<std::string_view, std::string_view> kStems{
        {"f", "float"}, {"bf", "bfloat"}, {"i", "int"}, {"u", "uint"}, {"c", "complex"}, {"f8e", "float8_e"}};
    if (name == "b8") return DType::Bool;
    const std::size_t length = name.starts_with("f8e") ? 3 : std::min(name.find_first_of("0123456789"), name.size());
    const auto stem = kStems.find(name.substr(0, length));
    return stem == kStems.end() ? DType::Unknown : findDType(std::string(stem->second).append(name.substr(length)));
}

DeclaredDim annotatedSize(std::string_view text) {
    if (const MaybeInt size = parseInt(text)) return *size;
    const std::string expression = pytorch::fromSympy(text);
    return expression.empty() ? DeclaredDim() : DeclaredDim(expression);
}

} // namespace

DeclaredType annotatedType(std::string_view annotation) {
    if (annotation.starts_with('"')) annotation = textAfter(annotation, "\"", "\"");
    if (annotation.starts_with("Sym(") && annotation.ends_with(')')) {
        const std::string_view inner = annotation.substr(4, annotation.size() - 5);
        // Truths and floats are printed alike, and only their nodes tell them apart.
        if (!isSymbolName(inner) || !inner.starts_with('s')) return {};
        return {DType::Int64, std::vector<DeclaredDim>(), {}, annotatedSize(inner)};
    }
    const DType dtype = abbreviatedDType(annotation.substr(0, annotation.find('[')));
    if (dtype == DType::Unknown || annotation.find(']') == std::string_view::npos) return {};
    std::vector<DeclaredDim> shape;
    std::string size;
    for (const std::string_view part : split(textAfter(annotation, "[", "]"), ',')) {
        size += part;
        if (std::ranges::count(size, '(') > std::ranges::count(size, ')')) {
            size += ',';
        } else if (!trimmed(size).empty()) {
            shape.push_back(annotatedSize(trimmed(std::exchange(size, {}))));
        }
        ModelBuilder::checkRank(std::max(shape.size(), static_cast<std::size_t>(std::ranges::count(size, ','))));
    }
    return {dtype, std::move(shape)};
}

Signature signatureIn(std::span<const std::string> lines) {
    Signature signature;
    for (const std::string_view line : lines) {
        // Before PyTorch 2.7, the whole signature is one line.
        constexpr std::string_view kSpec = "InputSpec(";
        for (std::size_t at = line.find(kSpec); at != std::string_view::npos;) {
            const std::size_t next = line.find(kSpec, at + 1);
            const std::string_view spec = line.substr(at, next - at);
            signature[std::string(textAfter(spec, "name='", "'"))] = {std::string(textAfter(spec, "InputKind.", ":")),
                                                                      std::string(textAfter(spec, "target='", "'"))};
            at = next;
        }
        const std::string_view kind = textAfter(line, ": ", " ");
        if (!hasWord("PARAMETER BUFFER CONSTANT_TENSOR USER_INPUT", kind)) continue;
        signature[std::string(line.substr(0, line.find(':')))] = {std::string(kind),
                                                                  std::string(textAfter(line, "target='", "'"))};
    }
    return signature;
}

std::vector<DeclaredSymbol> rangesIn(std::span<const std::string> lines) {
    std::vector<DeclaredSymbol> symbols;
    for (const std::string& line : lines) {
        if (!line.starts_with("Range constraints:")) continue;
        for (const std::string_view entry : split(textAfter(line, "{", "}"), ']')) {
            const std::string_view key = entry.substr(0, entry.find(": VR["));
            const std::string_view name = trimmed(key.substr(key.starts_with(',') ? 1 : 0));
            const std::vector<std::string_view> ends = split(textAfter(entry, "VR[", "]"), ',');
            if (!name.starts_with('s') || !isSymbolName(name) || ends.size() != 2) continue;
            DeclaredSymbol& symbol = symbols.emplace_back(DeclaredSymbol{std::string(name)});
            // The exporter says 2 only because it cannot trace at 1, and says 0 where the user said nothing.
            if (parseInt(trimmed(ends[0])) > 2) symbol.min = parseInt(trimmed(ends[0]));
            if (parseInt(trimmed(ends[1])) >= symbol.min.value_or(1)) symbol.max = parseInt(trimmed(ends[1]));
        }
    }
    return symbols;
}

} // namespace shapescope::fx
