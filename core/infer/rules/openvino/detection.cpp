#include <set>
#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

void suppress(RuleContext& node) {
    if (opsetOf(node) < 5) throw Undetermined{"this version pads its result to a size that only the file states"};
    const Shape& scores = node.shape(1, 3, 3);
    const Dim ofClass = node.has(2) ? minOf(node.scalar(2), scores[2]) : Dim(0);
    const Dim count = node.ledger().dataSize("selected", 0, scores[0] * scores[1] * ofClass);
    shapeAll(node, {count, 3});
    node.setShape(2, {1});
}

void suppressClasses(RuleContext& node) {
    const Dim count = node.ledger().dataSize("selected", 0, product(node.shape(1)));
    node.setShape(0, {count, 6});
    node.setShape(1, {count, 1});
    node.setShape(2, {node.has(2) ? node.shape(2, 1, 1)[0] : node.shape(0, 3, 3)[0]});
}

void poolRegions(RuleContext& node) {
    const Shape size = node.attribute("pooled_h") ? Shape{node.integer("pooled_h"), node.integer("pooled_w")}
                                                  : shapeOf(listOf(node, "output_size"));
    node.setShape(0, chain({node.shape(1, 2, 2)[0], node.shape(0, 4, 4)[1]}, size));
}

void poolRegionsByPosition(RuleContext& node) {
    const Dim side = node.integer("group_size", 1);
    node.setShape(0, {node.shape(1, 2, 2)[0], node.integer("output_dim"), side, side});
}

Dim priorsOfCell(const RuleContext& node) {
    if (node.attribute("width")) return node.length("width");
    if (node.length("fixed_size") > 0 || node.length("density") > 0) throw Undetermined{"its boxes have a density"};
    constexpr double kPrecision = 1e6;
    std::set<double> ratios{kPrecision};
    for (const double ratio : node.reals("aspect_ratio")) {
        ratios.insert(std::round(ratio * kPrecision));
        if (node.flag("flip") && ratio != 0) ratios.insert(std::round(kPrecision / ratio));
    }
    if (!node.flag("scale_all_sizes", true)) return std::ssize(ratios) + node.length("min_size") - 1;
    return std::ssize(ratios) * node.length("min_size") + node.length("max_size");
}

void placePriors(RuleContext& node) {
    node.setShape(0, {2, 4 * product(node.dims(0)) * priorsOfCell(node)});
}

void listDetections(RuleContext& node) {
    const Int kept = itemOr(node, "keep_top_k", 0, -1);
    if (kept <= 0) throw Undetermined{"it keeps all its boxes"};
    node.setShape(0, {1, 1, node.shape(0, 2, 2)[0] * kept, 7});
}

void propose(RuleContext& node) {
    const Dim count = node.shape(0, 4, 4)[0] * node.integer("post_nms_topn");
    node.setShape(0, {count, 5});
    node.setShape(1, {count});
}

void decodeRegions(RuleContext& node) {
    const Shape& shape = node.shape(0, 4, 4);
    if (node.flag("do_softmax", true))
        return node.set(0, tensors::flattened(node.input(0), axisIndex(node.integer("axis"), 4),
                                              axisIndex(node.integer("end_axis"), 4)));
    node.setShape(0, with(shape, 1, (Dim(node.integer("classes")) + node.integer("coords") + 1) * node.length("mask")));
}

void decodeGreedily(RuleContext& node) {
    const Shape& shape = node.shape(0, 3, 3);
    node.setShape(0, {shape[1], shape[0], 1, 1});
}

void decodeWithLengths(RuleContext& node) {
    node.setShape(0, part(node.shape(0, 3, 3), 0, 2));
    node.setShape(1, {node.shape(0, 3, 3)[0]});
}

constexpr auto kDetectionRows = std::to_array<Operator>({
    {
        .name = "NonMaxSuppression NMSRotated",
        .inputs = "boxes scores max_per_class thresholds*",
        .outputs = "indices:@output_type=int64 scores:1 count:@output_type=int64",
        .family = Indexing,
        .rule = suppress,
        .summary = "Drops boxes that overlap better ones.",
    },
    {
        .name = "MulticlassNms MatrixNms",
        .inputs = "boxes scores counts",
        .outputs = "detections indices:@output_type=int64 counts:@output_type=int64",
        .family = Indexing,
        .rule = suppressClasses,
        .summary = "Keeps the best boxes of all classes.",
    },
    {
        .name = "ROIAlign ROIAlignRotated ROIPooling",
        .inputs = "data rois batch_indices",
        .outputs = "y",
        .family = Pooling,
        .rule = poolRegions,
        .summary = "Pools each region to one size.",
    },
    {
        .name = "PSROIPooling DeformablePSROIPooling",
        .inputs = "data rois offsets",
        .outputs = "y",
        .family = Pooling,
        .rule = poolRegionsByPosition,
        .summary = "Pools each part of a region from channels of its own.",
    },
    {
        .name = "PriorBox PriorBoxClustered",
        .inputs = "grid_size image_size",
        .outputs = "y:?",
        .family = Source,
        .rule = placePriors,
        .summary = "Gives the default boxes of each cell.",
    },
    {
        .name = "DetectionOutput",
        .inputs = "boxes scores priors*",
        .outputs = "y",
        .family = Indexing,
        .rule = listDetections,
        .summary = "Decodes boxes, and lists the best.",
    },
    {
        .name = "Proposal",
        .inputs = "scores deltas image_shape",
        .outputs = "boxes scores",
        .family = Indexing,
        .rule = propose,
        .summary = "Proposes regions.",
    },
    {
        .name = "RegionYolo",
        .inputs = "data",
        .outputs = "y",
        .family = Activation,
        .rule = decodeRegions,
        .summary = "Applies the activations of a YOLO head.",
    },
    {
        .name = "CTCGreedyDecoder",
        .inputs = "data mask",
        .outputs = "y",
        .family = Indexing,
        .rule = decodeGreedily,
        .summary = "Takes the likeliest class of each step.",
    },
    {
        .name = "CTCGreedyDecoderSeqLen",
        .inputs = "data lengths blank",
        .outputs = "classes:? lengths:?",
        .family = Indexing,
        .rule = decodeWithLengths,
        .summary = "Takes the likeliest class of each step, and counts them.",
    },
});

} // namespace

std::span<const Operator> detectionOperators() {
    return kDetectionRows;
}

} // namespace shapescope::openvino
