#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "core/formats/tensorflow/records.h"
#include "core/model/reach.h"

namespace shapescope::tensorflow {

/// How the nodes of one graph or function are joined. The records must outlive it.
class Wiring {
public:
    static constexpr std::size_t kNoNode = SIZE_MAX;

    /// A result of a node. With kNoNode, it is a function's parameter or something undefined.
    struct Source {
        std::size_t node = kNoNode;
        std::size_t result = 0;
    };

    struct Joint {
        std::vector<std::pair<std::string_view, Source>> operands; ///< each as the file spells it, and what that is
        std::vector<std::size_t> after;                            ///< nodes that it only waits for
        std::vector<std::string> results;                          ///< their ids
        std::size_t nextIteration = kNoNode; ///< of a Merge in a loop; it is not among the operands
        std::size_t loopLength = 0; ///< of a loop's first Merge: the nodes of `order` from it to the loop's end
        Reach reach = Reach::Always;
        bool isUsed = false;
    };

    /// `ends` are the tensors that are asked for from outside.
    Wiring(std::span<const NodeRecord> nodes, const ProgramRecord& program, bool isFunction,
           const std::vector<std::string_view>& ends);

    std::span<const NodeRecord> nodes() const { return nodes_; }
    const Joint& operator[](std::size_t node) const { return joints_[node]; }
    /// The file's, unless loops need another.
    const std::vector<std::size_t>& order() const { return order_; }
    Source sourceOf(std::string_view reference) const;
    /// Of a Merge in a loop.
    std::string_view frameOf(std::size_t merge) const;
    /// Which nodes a run of the signature needs.
    std::vector<bool> neededBy(const SignatureRecord& signature) const;

private:
    void nameResults(std::size_t node, const ProgramRecord& program);
    Source use(std::string_view reference);
    void sortForFrames();
    void markBranches();

    std::span<const NodeRecord> nodes_;
    bool isFunction_;
    std::unordered_map<std::string_view, std::size_t> byName_;
    std::vector<Joint> joints_;
    std::vector<std::size_t> order_;
    std::size_t resultsLeft_;
};

} // namespace shapescope::tensorflow
