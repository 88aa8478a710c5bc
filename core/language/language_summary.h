#pragma once

#include "core/analysis/binding.h"
#include "core/language/tensor_check.h"

namespace shapescope {

/// The layers that are built alike, wherever they stand.
struct LayerKind {
    LanguageLayer layer;
    std::vector<Int> positions;
    MaybeInt parameters = {}; ///< of one of them
};

/// What follows from a language model's configuration and its tensors together.
class LanguageSummary {
public:
    /// The model must have a `language`, and outlive this.
    LanguageSummary(const Model& model, const Inference& inference);

    const LanguageModel& language() const { return language_; }
    const TensorCheck& check() const { return check_; }
    const std::vector<LayerKind>& kinds() const { return kinds_; }
    /// Why the layers may be otherwise than they are shown.
    const std::vector<std::string>& doubts() const { return doubts_; }

    /// Whether the counts follow from the configuration, because the tensors are absent, packed or an adapter's.
    bool isEstimated() const { return isEstimated_; }
    MaybeInt parameters() const { return parameters_; }
    /// Those that one token passes.
    MaybeInt activeParameters() const { return activeParameters_; }
    MaybeInt weightBytes() const { return weightBytes_; }
    bool hasExperts() const;
    /// Whether some layers keep a state of a fixed size, which no figure here counts.
    bool hasOtherState() const;

    /// `wanted`, or if that is unknown the model's own.
    DType cacheDType(DType wanted) const { return wanted == DType::Unknown ? cacheDType_ : wanted; }
    /// Of the keys and values. Unknown if the layers are in doubt.
    MaybeInt cacheBytes(Int batch, Int context, DType dtype = DType::Unknown) const;
    MaybeInt cacheBytes(const Binding& binding, DType dtype = DType::Unknown) const;

private:
    void countTensors(const Model& model, const Inference& inference);
    void estimate();

    const LanguageModel& language_;
    TensorCheck check_;
    std::vector<LayerKind> kinds_;
    std::vector<std::string> doubts_;
    DType cacheDType_;
    bool isEstimated_ = false;
    MaybeInt parameters_;
    MaybeInt activeParameters_;
    MaybeInt weightBytes_;
};

/// The names of the dtypes that runtimes keep a cache in.
std::vector<std::string> cacheDTypeNames();

} // namespace shapescope
