#include <fmt/format.h>
#include <map>

#include "core/base/text.h"
#include "core/infer/shapes/shapes.h"

namespace shapescope::shapes {

Product einsum(Ledger& ledger, std::string_view equation, const std::vector<Shape>& operands) {
    constexpr std::string_view kEllipsis = "...";
    std::string text(equation);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    std::vector<std::string_view> terms = split(std::string_view(text).substr(0, arrow), ',');
    if (terms.empty()) terms.emplace_back();
    if (terms.size() != operands.size()) throw CannotRun{"its equation is for another number of inputs"};

    std::map<char, std::pair<Dim, int>> letters; // size, and how often it occurs
    Shape batch;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const std::string_view term = terms[i];
        const Shape& shape = operands[i];
        const std::size_t dots = term.find(kEllipsis);
        const std::size_t named = term.size() - (dots == std::string_view::npos ? 0 : kEllipsis.size());
        if (dots == std::string_view::npos ? named != shape.size() : named > shape.size()) {
            throw CannotRun{fmt::format("\"{}\" does not fit rank {}", term, shape.size())};
        }
        for (std::size_t at = 0, axis = 0; at < term.size();) {
            if (at == dots) {
                batch = broadcast(ledger, batch, part(shape, axis, axis + shape.size() - named));
                axis += shape.size() - named;
                at += kEllipsis.size();
                continue;
            }
            auto& [size, count] = letters[term[at++]];
            size = count++ == 0 ? shape[axis] : ledger.requireBroadcast(size, shape[axis]);
            ++axis;
        }
    }

    Product result{{}, operands.size() > 1 ? product(batch) : Dim(0)};
    std::string implicit(kEllipsis);
    for (const auto& [letter, entry] : letters) {
        result.macs = result.macs * entry.first;
        if (entry.second == 1) implicit += letter;
    }
    const std::string output = arrow == std::string::npos ? implicit : text.substr(arrow + 2);
    for (std::size_t at = 0; at < output.size(); ++at) {
        if (output.compare(at, kEllipsis.size(), kEllipsis) == 0) {
            result.shape = chain(result.shape, batch);
            at += kEllipsis.size() - 1;
        } else if (const auto found = letters.find(output[at]); found != letters.end()) {
            result.shape.push_back(found->second.first);
        } else {
            throw CannotRun{"its equation gives the result an axis that no input has"};
        }
    }
    return result;
}

} // namespace shapescope::shapes
