#pragma once

#include "core/compare/comparison.h"

// What `diff` prints, and the window shows.
#include "core/compare/paired_runs.h"

namespace shapescope {

/// One line of the side-by-side summary. It needs no matching, so it works across formats.
struct Contrast {
    enum class Section : std::uint8_t { Model, Inputs, Outputs, Symbols, Dynamism, DTypes, Operators };

    Section section = Section::Model;
    std::string topic;
    Both<std::string> texts = {};

    bool differs() const { return texts[0] != texts[1]; }
};

std::string_view sectionTitle(Contrast::Section section);

std::vector<Contrast> contrastsOf(const Both<const Document*>& documents, const Both<Binding>& bindings);
/// As the window words them: with its names for the symbols, their sizes, and the reason for a missing figure.
std::vector<Contrast> windowContrasts(const Both<const Document*>& documents, const Both<Binding>& bindings,
                                      const Both<SymbolNames>& names);

/// "3 added, 1 removed, 12 changed", or that they are the same.
std::string verdictOf(const Comparison& comparison);
/// "12 × MatMul became MatMulInteger"
std::string headlineOf(const ChangeGroup& group);

std::string comparisonText(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison);
std::string comparisonJson(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison, const PairedRuns* runs = nullptr);

} // namespace shapescope
