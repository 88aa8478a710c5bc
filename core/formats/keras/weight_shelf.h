#pragma once

#include <set>

#include "core/formats/keras/listing.h"
#include "core/io/json_file.h"

namespace shapescope::keras {

/// Hands out a model's datasets to the layers that they belong to, each once. The listing must outlive it.
class WeightShelf {
public:
    struct Weight {
        std::string path;
        std::string role; ///< such as "kernel" or "query_dense.bias"
    };

    /// Where a model's layers are in the file.
    struct Place {
        std::string group = {};                  ///< empty for the outermost model
        std::map<std::string, int> classes = {}; ///< how many of each have been asked for
    };

    explicit WeightShelf(const Listing& listing);

    /// The group of a model's next layer. Ask in the order of its configuration.
    std::string groupOf(const Json& layer, std::string_view name, Place& model) const;
    /// That of the layer inside a wrapper.
    std::string groupOfWrapped(const std::string& wrapper) const;
    std::vector<Weight> take(const Json& layer, std::string_view name, const std::string& group);
    /// Those that no layer has taken, without an optimiser's.
    std::vector<std::string> rest() const;

private:
    std::vector<Weight> takeByName(std::string_view name, const std::string& group);

    bool goesByName_;                                           ///< as in an .h5; a .keras goes by class and number
    std::map<std::string, const std::string*> paths_;           ///< each as it would usually be spelled, and as it is
    std::multimap<std::string_view, std::string_view> bySteps_; ///< the same keys, under each of their steps
    std::set<std::string_view> taken_;
};

/// An optimiser's state, a metric's or a generator's.
bool isOfTraining(std::string_view path);

} // namespace shapescope::keras
