#pragma once

#include "core/analysis/binding.h"

namespace shapescope {

/// Other sizes, and perhaps another dtype, for one input.
struct InputRequest {
    std::string input;             ///< its name, or its Model::inputKey
    std::vector<DeclaredDim> dims; ///< an empty one keeps its axis as it is
    DType dtype = DType::Unknown;  ///< unknown keeps the dtype as it is
    std::string wording = {};      ///< how a message quotes the request
};

/// From what a person wrote for the sizes ("2x7", "scalar", "[batch, 7]") and for the dtype. Throws Error if either
/// is malformed.
InputRequest readInputRequest(const std::string& input, std::string_view sizes, std::string_view dtype = {});

/// What the user asks of sizes: flags as they are typed, or requests that are already read.
struct SizeFlags {
    std::vector<std::string> sets;           ///< "batch=2"
    std::vector<std::string> inputs;         ///< "x=2x7", "x=scalar", "x=2x7:int64", "x=[batch,3,224,224]"
    std::string graph = {};                  ///< whose inputs they are, if not the main graph's
    bool fixes = false;                      ///< the inputs' axes that they determine become numbers
    std::vector<InputRequest> requests = {}; ///< they follow `inputs`

    bool empty() const { return sets.empty() && inputs.empty() && requests.empty(); }
};

/// All that the user has said about sizes, in terms that outlast a reload.
struct Sizing {
    Assumptions assumptions;
    SymbolValues values;
};

/// The flags, with a symbol's own name wherever a set calls it by the role that the window shows, such as "batch".
SizeFlags withOwnNames(const Model& model, const Assumptions& before, SizeFlags flags, const Progress& progress);

/// `sizing` with the inputs' flags applied: what-ifs where they depart from the file, and values for the symbols that
/// they determine. Throws Error for a flag that is malformed, names no input or contradicts another.
Sizing withFlags(const Model& model, Sizing sizing, const SizeFlags& flags);

/// Checks the names of `flags.sets`, which may be symbols that only inference finds, and adds their values.
void applySets(const Inference& inference, const SizeFlags& flags, SymbolValues& values);

} // namespace shapescope
