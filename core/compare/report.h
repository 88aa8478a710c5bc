#pragma once

#include "core/compare/comparison.h"

// What `diff` prints, and the window shows.

namespace shapescope {

/// One line of the side-by-side summary. It needs no matching, so it works across formats.
struct Contrast {
    enum class Section : std::uint8_t { Model, Inputs, Outputs, Symbols, Dynamism, DTypes, Operators };

    Section section = Section::Model;
    std::string topic;
    Both<std::string> texts = {};

    bool differs() const { return texts[0] != texts[1]; }
    /// Whether it is about the model as its caller sees it, and not a count of what is inside.
    bool isOverview() const { return section <= Section::Symbols; }
};

std::string_view sectionTitle(Contrast::Section section);

std::vector<Contrast> contrastsOf(const Both<const Document*>& documents, const Both<Binding>& bindings);

/// "3 added, 1 removed, 12 changed", or that they are the same.
std::string verdictOf(const Comparison& comparison);
/// "12 × MatMul became MatMulInteger"
std::string headlineOf(const ChangeGroup& group);

std::string comparisonText(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison);
std::string comparisonJson(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison);

} // namespace shapescope
