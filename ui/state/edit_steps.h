#pragma once

#include "core/findings/findings.h"
#include "ui/state/edit_list.h"
#include "ui/state/shown_model.h"

// The steps that stand for what the user points at.

namespace shapescope {

/// It also frees each symbol that a what-if has brought in. `symbol` may be empty.
EditStep freeingStep(const ShownModel& shown, SymbolId symbol);
EditStep fixingStep(const ShownModel& shown, const Binding& binding);
EditStep startingStep(const std::string& value);
EditStep endingStep(const std::string& value);
EditStep exposingStep(const std::string& value);
EditStep blockStep(const std::string& path);
EditStep renamingStep(const std::string& old, const std::string& name);
EditStep shapesStep();

/// The frozen symbols that other constants may free.
std::set<SymbolId> freeableSymbols(const Findings& findings);

/// Whether a what-if has given an input a symbol.
bool whatIfAddsSymbols(const ShownModel& shown);

} // namespace shapescope
