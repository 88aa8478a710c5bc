#include "core/formats/coreml/description.h"

#include <set>

#include "core/formats/coreml/records.h"
#include "core/formats/flexible_axis.h"
#include "core/model/builder.h"

namespace shapescope::coreml {
namespace {

constexpr std::uint32_t kEnumerated = 21;
constexpr std::uint32_t kRanges = 31;

void setRange(Feature::Axis& axis, std::string_view range) {
    axis.least = integerAt(range, 1);
    axis.most = integerAt(range, 2);
}

void readImage(std::string_view bytes, Feature& feature) {
    const Int colours = integerAt(bytes, 3);
    const bool isGrey = colours == 10 || colours == 40;
    feature.isImage = true;
    feature.type.dtype = DType::Float32;
    feature.axes = {{isGrey ? 1 : 3}, {integerAt(bytes, 2)}, {integerAt(bytes, 1)}};
    // Each message has the width first.
    for (const std::uint32_t number : {1U, 2U}) {
        Feature::Axis& axis = feature.axes[3 - number];
        for (const std::string_view size : recordsAt(recordAt(bytes, kEnumerated), 1))
            axis.listed.push_back(integerAt(size, number));
        for (const std::string_view range : recordsAt(recordAt(bytes, kRanges), number)) setRange(axis, range);
    }
}

void readArray(std::string_view bytes, Feature& feature) {
    static const std::map<Int, DType> kDTypes{{65568, DType::Float32},
                                              {65600, DType::Float64},
                                              {131104, DType::Int32},
                                              {131080, DType::Int8},
                                              {65552, DType::Float16}};
    if (const auto known = kDTypes.find(integerAt(bytes, 2)); known != kDTypes.end())
        feature.type.dtype = known->second;
    const std::vector<std::string_view> ranges = recordsAt(recordAt(bytes, kRanges), 1);
    const std::vector<std::string_view> shapes = recordsAt(recordAt(bytes, kEnumerated), 1);
    std::vector<Int> usual = integersAt(bytes, 1);
    if (usual.empty()) usual = shapes.empty() ? std::vector<Int>(ranges.size()) : integersAt(shapes.front(), 1);
    ModelBuilder::checkRank(usual.size());
    for (const Int size : usual) feature.axes.push_back({size});
    for (std::size_t axis = 0; axis < usual.size() && ranges.size() == usual.size(); ++axis)
        setRange(feature.axes[axis], ranges[axis]);
    for (const std::string_view shape : shapes) {
        const std::vector<Int> sizes = integersAt(shape, 1);
        for (std::size_t axis = 0; axis < usual.size() && sizes.size() == usual.size(); ++axis)
            feature.axes[axis].listed.push_back(sizes[axis]);
    }
}

Feature featureFrom(std::string_view bytes) {
    Feature feature{std::string(recordAt(bytes, 1))};
    const auto [kind, type] = firstRecord(recordAt(bytes, 3));
    constexpr std::array kPlain{DType::Unknown, DType::Int64, DType::Float64, DType::String};
    const std::vector<DeclaredDim> scalar;
    const DType keyOrItem = firstRecord(kind == 6 || kind == 7 ? type : "").first == 1 ? DType::Int64 : DType::String;
    if (kind > 0 && kind < kPlain.size()) feature.type = {kPlain.at(kind), scalar};
    if (kind == 4) readImage(type, feature);
    if (kind == 5) readArray(type, feature);
    if (kind == 6) feature.type = {DType::Float64, scalar, {{Container::Kind::Map, keyOrItem}}};
    if (kind == 7) feature.type = {keyOrItem, scalar, {{Container::Kind::Sequence}}};
    return feature;
}

std::vector<Feature> featuresAt(std::string_view bytes, std::uint32_t number) {
    std::vector<Feature> features;
    for (const std::string_view each : recordsAt(bytes, number)) features.push_back(featureFrom(each));
    return features;
}

} // namespace

std::vector<Description> descriptionsIn(std::string_view bytes) {
    std::vector<Description> all;
    for (const std::string_view function : recordsAt(bytes, 20))
        all.push_back({std::string(recordAt(function, 1)), featuresAt(function, 2), featuresAt(function, 3)});
    const std::string_view usual = recordAt(bytes, 21);
    std::ranges::stable_partition(all, [&](const Description& each) { return each.name == usual; });
    if (all.empty()) all.push_back({"main", featuresAt(bytes, 1), featuresAt(bytes, 10)});
    return all;
}

void addMetadata(std::string_view description, Metadata& metadata) {
    constexpr std::size_t kLongest = 2000;
    const std::string_view bytes = recordAt(description, 100);
    for (std::uint32_t number = 1; const char* key : {"description", "version", "author", "licence"}) {
        if (const std::string_view text = recordAt(bytes, number++); !text.empty())
            metadata.emplace_back(key, shortened(text, kLongest));
    }
    for (const std::string_view entry : recordsAt(bytes, 100))
        metadata.emplace_back(recordAt(entry, 1), shortened(recordAt(entry, 2), kLongest));
}

std::vector<DeclaredDim> declareShape(const Feature& input, Model& model) {
    std::vector<DeclaredDim> shape;
    for (const Feature::Axis& axis : input.axes) {
        const std::set<Int> choices(axis.listed.begin(), axis.listed.end());
        DeclaredSymbol range{
            .name = {}, .min = std::max<Int>(axis.least, 0), .max = axis.most < 0 ? MaybeInt() : axis.most};
        if (!choices.empty())
            range = {.name = {},
                     .min = *choices.begin(),
                     .max = *choices.rbegin(),
                     .choices = {choices.begin(), choices.end()}};
        if (axis.size > 0 && axis.size >= range.min && axis.size <= range.max.value_or(kMaxInt))
            range.example = axis.size;
        const auto twin = std::ranges::find(input.axes, axis.listed, &Feature::Axis::listed);
        if (range.min == range.max) {
            shape.push_back(range.min > 0 ? DeclaredDim(range.min.value_or(0)) : DeclaredDim());
        } else if (!choices.empty() && &*twin != &axis) {
            const DeclaredDim same = shape[static_cast<std::size_t>(twin - input.axes.begin())];
            shape.push_back(same);
        } else {
            shape.emplace_back(declareAxis(model, input.name, shape.size(), std::move(range)));
        }
    }
    return shape;
}

} // namespace shapescope::coreml
