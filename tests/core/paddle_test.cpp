#include <nlohmann/json.hpp>

#include "core/formats/formats.h"
#include "core/infer/signature.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class PaddleTest : public QObject {
    Q_OBJECT

    using Json = nlohmann::json;

    static Json result(Int id, const Ints& dims, const char* dtype = "f32") {
        return {{"%", id},
                {"TT", {{"#", "0.t_dtensor"}, {"D", Json::array({{{"#", std::string("0.t_") + dtype}}, dims})}}}};
    }

    static Json op(const char* name, const Ints& inputs, Json output, const Json& attributes = Json::object()) {
        Json record{{"#", name}, {"I", Json::array()}, {"A", Json::array()}, {"O", Json::array({std::move(output)})}};
        for (const Int id : inputs) record["I"].push_back({{"%", id}});
        for (const auto& [key, value] : attributes.items())
            record["A"].push_back({{"N", key}, {"AT", {{"#", "0.a"}, {"D", value}}}});
        return record;
    }

    static std::filesystem::path program(const std::string& folder, const Json& ops) {
        const Json block{{"ops", ops}};
        const Json region{{"blocks", Json::array({block})}};
        return save(Json{{"base_code", {{"magic", "pir"}}}, {"program", {{"regions", Json::array({region})}}}}.dump(),
                    folder + "/inference.json");
    }

    /// A strided convolution, whose rows are then flattened.
    static std::filesystem::path pir(const std::string& folder, const Ints& declared = {-1, 4, -1, -1}) {
        const Json ops{{{"#", "p"}, {"A", {0, 1, 1, "conv.w_0"}}, {"O", result(1, {4, 3, 3, 3})}},
                       op("1.data", {}, result(2, {-1, 3, -1, -1}), {{"name", "image"}}),
                       op("1.conv2d", {2, 1}, result(3, declared),
                          {{"strides", {2, 2}}, {"paddings", {1, 1}}, {"struct_name", "/Net/Conv2D/"}}),
                       op("1.full_int_array", {}, result(4, {3}, "i64"), {{"value", {0, 4, -1}}}),
                       op("1.reshape", {3, 4}, result(5, {-1, 4, -1})),
                       op("1.fetch", {5}, result(6, {-1, 4, -1}), {{"name", "rows"}})};
        return program(folder, ops);
    }

    static Bytes description(const Ints& dims) {
        Bytes bytes = field(1, 5);
        for (const Int size : dims) bytes += field(2, size);
        return bytes;
    }

    static Bytes record(const Ints& dims) {
        const Bytes head = description(dims);
        return Bytes(16, '\0') + static_cast<char>(head.size()) + Bytes(3, '\0') + head +
               Bytes(static_cast<std::size_t>(4 * productOf(dims).value_or(0)), '\0');
    }

    static Bytes variable(const char* name, const Ints& dims, bool persistent = false) {
        return field(3, field(1, name) + field(2, field(1, 7) + field(3, field(1, description(dims)))) +
                            field(3, persistent ? 1 : 0));
    }

    static Bytes slot(std::uint32_t side, const char* name, const char* argument) {
        return field(side, field(1, name) + field(2, argument));
    }

private Q_SLOTS:
    void eachDynamicAxisOfAnInputIsASymbol() {
        const Opened opened(pir("plain"), {{}, {"image=2x3x9x20"}});
        QCOMPARE(opened.type("3"), "f32 [image_dim0, 4, (image_dim2 + 1)//2, (image_dim3 + 1)//2]");
        QCOMPARE(opened.sizes("5"), "[2, 4, 50]");
        QCOMPARE(opened.model().mainGraph().outputs, std::vector{opened.value("5")});
        QCOMPARE(opened.model().scopePath(opened.model().nodes[opened.node("conv2d_2")].scope), "Net/Conv2D");
        QCOMPARE(opened.document->cost().parameters(), 108);
        VERIFY_CONTAINS(opened.notices().c_str(), "inference.pdiparams is missing");
        QCOMPARE(Opened(save(opened.json(), "pir.json")).json(), opened.json());
    }

    void rulesCarrySymbolsThroughPatchesAndBlocks() {
        const Opened opened(
            program("patches", {op("1.data", {}, result(1, {-1, 3, -1, -1}), {{"name", "x"}}),
                                op("1.dequantize_linear", {1}, result(2, {-1, 3, -1, -1})),
                                op("1.pixel_unshuffle", {2}, result(3, {-1, 12, -1, -1}), {{"downscale_factor", 2}}),
                                op("1.unfold", {3}, result(4, {-1, 72, -1}),
                                   {{"kernel_sizes", {3, 2}}, {"paddings", {1, 0, 2, 0}}}),
                                op("1.full_batch_size_like", {4}, result(5, {7, -1}, "i64"),
                                   {{"shape", {7, -1}}, {"dtype", "int64"}, {"output_dim_idx", 1}})}),
            {{}, {"x=2x3x8x20"}});
        QCOMPARE(opened.notices(), "");
        QCOMPARE(opened.sizes("3") + opened.sizes("4"), "[2, 12, 4, 10][2, 72, 45]");
        QCOMPARE(opened.type("5"), "i64 [7, x_dim0]");
    }

    void aDeclaredTypeThatTheRulesContradictStandsAndIsReported() {
        const Opened opened(pir("conflict", {-1, 5, -1, -1}));
        QCOMPARE(opened.type("3"), "f32 [?, 5, ?, ?]");
        VERIFY_CONTAINS(opened.notices().c_str(),
                        "3 is declared as [?, 5, ?, ?], but pd_op.conv2d gives [image_dim0, 4,");
    }

    void weightsAreFoundAndChecked() {
        const std::filesystem::path program = pir("weights");
        const std::filesystem::path weights = save(record({4, 3, 3, 3}), "weights/inference.pdiparams");
        QCOMPARE(modelsAt(weights), std::vector{program});
        QCOMPARE(modelsAt(program.parent_path()), std::vector{program});
        QCOMPARE(Opened(weights).notices(), "");
        save(record({4, 3, 1, 1}), "weights/inference.pdiparams");
        VERIFY_CONTAINS(Opened(program).notices().c_str(),
                        "it has float32 [4, 3, 1, 1] where the program has conv.w_0 as float32 [4, 3, 3, 3]");
        VERIFY_CONTAINS(errorOf([] { Opened(save(record({2}), "alone/x.pdiparams")); }), "Paddle weights");
    }

    void anOlderProgramMayWriteAVariableTwice() {
        const Bytes block = field(1, 0) + field(2, -1) + variable("x", {-1, 6}) + variable("w", {6, 2}, true) +
                            variable("y", {-1, 2}) + field(4, slot(2, "Out", "x") + field(3, "feed")) +
                            field(4, slot(1, "Y", "w") + slot(1, "X", "x") + slot(2, "Out", "y") + field(3, "mul")) +
                            field(4, slot(1, "X", "y") + slot(2, "Out", "y") + field(3, "relu")) +
                            field(4, slot(1, "X", "y") + field(3, "fetch"));
        save(record({6, 2}), "old/w");
        const Opened opened(save(field(1, block), "old/__model__"));
        QCOMPARE(opened.notices(), "");
        QCOMPARE(opened.model().mainGraph().outputs, std::vector{opened.value("y_2")});
        QCOMPARE(opened.type("y_2"), "f32 [x_dim0, 2]");
        VERIFY_CONTAINS(errorOf([&] { Opened(save(field(1, block).substr(0, 60), "cut.pdmodel")); }),
                        "cut short at byte 60");
    }

    void aGraphNetSampleHasSymbolsWithItsRecordedSizes() {
        save("class A:\n    name = \"data_0\"\n    shape = [2, 8]\n    dtype = \"float32\"\n", "sample/input_meta.py");
        save("", "sample/weight_meta.py");
        const Opened opened(save(R"(import paddle
class GraphModule(paddle.nn.Layer):
    def forward(self, data_0):
        # builtin.combine: ([-1x8xf32, -1x8xf32]) <- (-1x8xf32, -1x8xf32)
        combine_0 = [data_0, data_0]
        # pd_op.full: (1xi32) <- ()
        full_0 = paddle._C_ops.full([1], float("0"), paddle.int32, paddle.core.CPUPlace())
        # pd_op.concat: (-1x8xf32) <- ([-1x8xf32, -1x8xf32], 1xi32)
        concat_0 = paddle._C_ops.concat(combine_0, full_0)
        del combine_0, full_0
        return concat_0
)",
                                 "sample/model.py"));
        QCOMPARE(opened.type("concat_0") + opened.sizes("concat_0"), "f32 [2*data_0_dim0, 8][4, 8]");
    }

    void theRulesAloneAgreeWithPublishedPrograms_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"paddle/pir-ocrv5-mobile-det", "paddle/pir-ocrv5-mobile-rec", "paddle/pir-uvdoc",
                                 "paddle/legacy-ocr-cls", "graphnet/pp-lcnet"})
            QTest::newRow(name) << name;
    }

    void theRulesAloneAgreeWithPublishedPrograms() {
        const QFETCH(QString, name);
        const std::filesystem::path path = std::filesystem::path(SHAPESCOPE_CORPUS) / name.toStdString();
        if (!std::filesystem::exists(path)) QSKIP("the published programs are not at hand");
        const Model declared = readModel(modelsAt(path).front());
        Model bare = declared;
        nameArguments(bare);
        for (Value& value : bare.values) {
            if (value.kind != ValueKind::Input && value.kind != ValueKind::Weight) value.declared = {};
        }
        const Inference inference = infer(bare);
        QVERIFY(inference.diagnostics.empty());
        for (const ValueId id : declared.values.ids()) {
            const DeclaredType& stated = declared.values[id].declared;
            const TensorType& type = inference.types[id];
            QVERIFY2(type.isComplete(), declared.values[id].name.c_str());
            if (!stated.shape) continue;
            const auto agrees = [](const DeclaredDim& size, const Dim& dim) {
                const auto* number = std::get_if<Int>(&size);
                return !number || dim.is(*number);
            };
            QVERIFY2(
                type.dtype == stated.dtype && std::ranges::equal(*stated.shape, type.shape.value_or(Shape()), agrees),
                declared.values[id].name.c_str());
        }
    }
};

const bool kPaddleAdded = addSuite<PaddleTest>("paddle");

} // namespace shapescope::test

#include "paddle_test.moc"
