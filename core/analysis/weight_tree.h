#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// A model's weights by the steps of their dotted names, with sums for each module.
struct WeightTree {
    using EntryId = Id<struct WeightEntryTag>;

    struct Entry {
        std::string name; ///< its step, and its class if that is known
        EntryId parent = {};
        int row = 0; ///< among its parent's children
        std::vector<EntryId> children = {};
        ValueId value = {}; ///< of a tensor; empty for a module
        Int tensors = 0;
        Int parameters = 0; ///< tied weights count once
        Int bytes = 0;
        DType dtype = DType::Unknown; ///< if all its tensors have the same
        std::string step = {};
        std::string className = {};
        bool isFold = false; ///< it only holds numbered modules that are like the one before it
    };

    static constexpr EntryId kRoot{0};

    /// Numbers in names sort by their value, so layer 2 comes before layer 10. If the file lists its modules with
    /// their classes, the tree has them all, in that order.
    WeightTree(const Model& model, const Inference& inference);

    /// Of each run of numbered modules with the same names and shapes inside, all but the first go into one entry.
    void foldRepeats(const Model& model);

    IdVector<EntryId, Entry> entries;
    std::unordered_map<ValueId, EntryId> byValue;
};

/// For each dtype, the largest first: "12 tensors, 3.1 GiB, 4.5 bits each".
Metadata weightsByDType(const Model& model, const Inference& inference);

} // namespace shapescope
