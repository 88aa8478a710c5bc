#pragma once

#include "core/analysis/binding.h"
#include "core/analysis/learned.h"

namespace shapescope {

/// The stored numbers in a value: all of a weight, and those of a Constant that is more than an index or a scalar.
Int parameterCount(const Value& value, const TensorType& type);

/// How many reals a node of another domain than its format's own has in the attributes with these names.
Int numbersInAttributes(const Node& node, std::string_view names);
/// What a classical model, such as a linear regression, keeps in its node instead of in weights.
Int parametersInAttributes(const Model& model, const Node& node);
/// Such a parameter is a float32.
inline constexpr Int kBytesInAttribute = 4;

/// Whether a delegate is handed compiled code that cannot be opened, so that no count has the parameters in there.
bool holdsClosedBlob(const Model& model, const Inference& inference);
/// The size of the compiled code that a delegate is handed; 0 if the node states none.
Int blobBytesOf(const Node& node);

/// A plain number, a tuple, an opaque object, or the handle of a variable or a table.
bool takesNoMemory(const TensorType& type);
/// Whether a run has to find room for it. A side result that nothing reads, and whose size only its kernel knows, is a
/// workspace instead.
bool isActivation(const Model& model, const Inference& inference, ValueId value);
MaybeInt activationBytes(const TensorType& type, const Binding& binding);

struct RunCost {
    MaybeInt macs;
    MaybeInt peakBytes;
    bool isAtLimits = false; ///< the figures only exist with the sizes that data decides as large as they can be
};

/// What a model costs. It groups equal expressions once, so that asking again at other sizes is quick.
class CostModel {
public:
    /// Parameters and counts are the whole model's; the rest are those of one run of `entry`.
    CostModel(const Model& model, const Inference& inference, GraphId entry = Model::kMainGraph);

    Int parameters() const { return parameters_; }
    /// False if a compiled blob hides some.
    bool countsAllParameters() const { return countsAllParameters_; }
    const LearnedCount& learned() const { return learned_; }
    /// Whether some sizes are only upper bounds, and with them all that follows.
    bool isAtUpperBounds() const { return isAtUpperBounds_; }
    Int weightBytes() const { return weightBytes_; }
    /// Multiply-adds of matrix products, convolutions, attention and recurrences.
    MaybeInt macs(const Binding& binding) const;
    /// The most bytes of the main graph's inputs and results that are alive at once, in the file's order of nodes.
    MaybeInt peakActivationBytes(const Binding& binding) const;
    /// Both of those.
    RunCost ofRun(const Binding& binding) const;
    /// The bytes that are alive at each step of the working graph's order. Empty if any is unknown.
    std::vector<Int> memoryProfile(const Binding& binding) const;

    /// Of the values that a run can compute or is given: how many there are, and how many lack a dtype or a size.
    Int tensorCount() const { return tensorCount_; }
    Int unknownCount() const { return unknownCount_; }

private:
    void planLifetimes(const Model& model, const Inference& inference, const Graph& graph);

    /// Calls `atStep` with the bytes alive while each node runs. Returns the peak.
    template <typename AtStep>
    MaybeInt replay(const Binding& binding, AtStep atStep) const;

    struct Event {
        enum class Kind : std::uint8_t { Birth, Death, Step };

        std::uint32_t type : 30;
        Kind kind : 2;
    };

    const Model* model_;
    GraphId entry_;
    bool isAtUpperBounds_ = false;
    bool countsAllParameters_ = true;
    LearnedCount learned_;
    Int parameters_ = 0;
    Int weightBytes_ = 0;
    Int tensorCount_ = 0;
    Int unknownCount_ = 0;
    std::vector<std::pair<Expr, Int>> macsAndCounts_;
    std::vector<const TensorType*> distinctTypes_;
    std::vector<Event> events_;
};

} // namespace shapescope
