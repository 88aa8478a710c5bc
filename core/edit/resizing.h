#pragma once

#include "core/edit/edits.h"
#include "core/thaw/thaw.h"

namespace shapescope {

/// What the sizes and the freed symbols of some edits ask of a model's inputs.
///
/// A size that the file has as a number may be baked into constants. So to change it to another number, it is freed
/// first, under a name that is made up, and then fixed.
struct Resizing {
    Assumptions whileFreeing;
    std::vector<std::string> freed;  ///< all that must be freed, by the names that inference has for them
    std::vector<std::string> wanted; ///< those of them that the user has asked for
    SymbolValues traced;             ///< the sizes of the export, where the user has told them
    Assumptions atLast;
    SymbolValues fixed; ///< by name, and by what the file calls it
};

/// Throws Error for flags that are wrong, or that would change nothing.
Resizing planResizing(const Model& model, const Edits& edits, const Progress& progress);

/// `inference` is that of the model while it is freed. Throws Error, naming the node, if that cannot be done right.
thaw::Repairs repairsOf(const Model& model, const Inference& inference, const Resizing& plan, const Progress& progress);

/// By its name, by what the file calls it, or by the role that the window shows for it. Empty if there is none.
SymbolId symbolCalled(const Model& model, const Inference& inference, std::string_view name);

} // namespace shapescope
