#include <QStringEncoder>

#include "core/measure/measurements.h"
#include "tests/support/recordings.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class MeasureTest : public QObject {
    Q_OBJECT

    using Paths = std::vector<std::filesystem::path>;

    struct Measured : Opened {
        Measured(const std::filesystem::path& path, const Paths& files, BodyTimes bodies = BodyTimes::Apart)
            : Opened(path), all(measure(*document, files, bodies)) {}

        MaybeInt amount(std::string_view name, std::size_t metric = 0) const {
            return all.metrics.at(metric)->ofNode(model(), inference(), binding, node(name));
        }
        std::string text(std::string_view name, std::size_t metric = 0) const {
            return amount(name, metric) ? all.metrics.at(metric)->text(amount(name, metric).value()) : "none";
        }
        std::string note(std::string_view name) const { return all.notes.back().texts.at(node(name)); }

        Measurements all;
    };

    static std::filesystem::path data(const char* name) { return sourcePath("tests/data") / name; }
    static std::filesystem::path fixture(const char* name) { return sourcePath("tests/measurements") / name; }
    static std::string event(const std::string& name, const char* op, int start, int duration,
                             const char* shape = "3,2") {
        return fmt::format(
            R"({{"cat":"Node","dur":{},"ts":{},"name":"{}_kernel_time","args":{{"op_name":"{}","provider":"CPU",)"
            R"("input_type_shape":[{{"float":[3,2]}}],"output_type_shape":[{{"float":[{}]}}]}}}},)",
            duration, start, name, op, shape);
    }
    static std::filesystem::path profile(const std::vector<std::string>& runs,
                                         const std::string& name = "profile.json") {
        std::string text = "[";
        for (const std::string& run : runs) text += run + R"({"cat":"Session","dur":1,"ts":0,"name":"model_run"},)";
        text.back() = ']';
        return save(text, name);
    }
    static std::string steps(int first) {
        return event("first", "Relu", 0, first) + event("second", "Exp", 0, 2) + event("third", "Neg", 0, 1);
    }
    static Measured table(const std::string& text) { return {save(threeSteps()), {save(text, "table.csv")}}; }

private Q_SLOTS:
    void theFirstOfThreeRunsIsAWarmUp() {
        QCOMPARE(Measured(save(threeSteps()), {profile({steps(90), steps(10)})}).amount("first"), 50'000);
        const Measured three(save(threeSteps()), {profile({steps(90), steps(10), steps(20)})});
        QCOMPARE(three.amount("first"), 15'000);
        QCOMPARE(three.all.sizes.at("batch"), 3);
        QVERIFY(three.all.findings.empty());
    }

    void aBodyDoesNotCountTwice() {
        const Bytes branch = node("Relu", {"x"}, {"t"}, named("inner")) + output("t");
        const Bytes other = node("Neg", {"x"}, {"e"}, named("unused")) + output("e");
        const auto path = save(model(
            input("x", "3,2") + input("c", "", kBool) + output("y") +
            node("If", {"c"}, {"y"}, named("choice") + body("then_branch", branch) + body("else_branch", other))));
        const Paths files{profile({event("inner", "Relu", 12, 30) + event("choice", "If", 10, 35)})};
        QCOMPARE(Measured(path, files).amount("choice"), 5'000);
        QCOMPARE(Measured(path, files, BodyTimes::Included).amount("choice"), 35'000);
        QCOMPARE(Measured(path, files).text("unused"), "none");
    }

    void whatHasNoNodeIsKept() {
        const Measured measured(save(threeSteps()), {profile({steps(4) + event("mystery", "Foo", 0, 7)})});
        QCOMPARE(measured.all.leftovers.at(0).name, "mystery");
        QCOMPARE(measured.all.leftovers.at(0).amounts.begin()->second, 7'000);
    }

    void aShapeThatContradictsOursIsAFinding() {
        const std::string run =
            event("first", "Relu", 0, 1) + event("second", "Exp", 0, 1, "3,5") + event("third", "Neg", 0, 1);
        QCOMPARE(Measured(save(threeSteps()), {profile({run})}).all.findings.at(0).message,
                 "The run had [3, 5] for b, where the model gives [3, 2].");
    }

    void twoProfilesGiveADifference() {
        const Measured measured(save(threeSteps()), {profile({steps(10)}), profile({steps(4)}, "faster.json")});
        QCOMPARE(measured.text("first", measured.all.leading), "-6 µs");
    }

    void aProfileThatIsCutShortKeepsItsWholeRuns() {
        const std::string whole = contentsOf(profile({steps(10), steps(500)}));
        const Measured measured(save(threeSteps()), {save(whole.substr(0, whole.size() - 80), "cut.json")});
        QCOMPARE(measured.amount("first"), 10'000);
        VERIFY_CONTAINS(measured.all.summaries.at(0).c_str(), "left out");
    }

    void fusedKernelsFindTheirNodes() {
        const Measured measured(data("cnn_qdq.onnx"), {fixture("cnn_qdq.json")});
        QVERIFY(measured.all.leftovers.empty() && measured.all.findings.empty());
        VERIFY_CONTAINS(measured.note("/body/body.0/Conv").c_str(), "as QLinearConv");
        QCOMPARE(measured.note("/body/body.2/Relu_output_0_QuantizeLinear"), "into /body/body.0/Conv");
        QVERIFY(measured.all.sizes == (SymbolValues{{"batch", 2}, {"height", 40}, {"width", 56}}));
    }

    void theCorpusProfilesArePlaced() {
        const std::filesystem::path corpus = SHAPESCOPE_CORPUS;
        if (!std::filesystem::exists(corpus / "profiles")) QSKIP("the corpus is not here");
        for (const auto& entry : std::filesystem::directory_iterator(corpus / "profiles")) {
            const Measured measured(corpus / "onnx" / entry.path().stem().stem().stem(), {entry.path()});
            QVERIFY2(measured.all.leftovers.empty() && measured.all.findings.empty(), entry.path().c_str());
        }
    }

    void aProfileOfAnotherModelIsRefused() {
        for (const char* name : {"cnn_qdq.json", "cnn_qdq_layers.json", "xnnpack_cnn.etdp", "vision_int8.csv"})
            VERIFY_CONTAINS(errorOf([&] { Measured(sourcePath("resources/examples/decoder.onnx"), {fixture(name)}); }),
                            "another model");
        VERIFY_CONTAINS(errorOf([] { Measured(data("control_flow.pte"), {fixture("xnnpack_cnn.etdp")}); }),
                        "another model");
        VERIFY_CONTAINS(errorOf([] { Opened(fixture("cnn_qdq.json")); }), "this is a profile");
    }

    void layersOfTensorRtNameTheirNodes() {
        const Measured measured(data("cnn_qdq.onnx"), {fixture("cnn_qdq_layers.json")});
        QCOMPARE(measured.text("/stem/stem.0/Conv") + measured.note("/MaxPool"), "500 µsinto /stem/stem.0/Conv");
        QCOMPARE(measured.text("/body/body.0/Conv"), "210 µs");
        QCOMPARE(measured.text("/head/Gemm"), "150 µs");
        QCOMPARE(measured.all.leftovers.size(), 1U);
    }

    void anEtDumpGoesByInstructions() {
        const Measured measured(data("xnnpack_cnn.pte"), {fixture("xnnpack_cnn.etdp")});
        QCOMPARE(measured.text("XnnpackBackend_1"), "100 µs");
        QCOMPARE(measured.text("sym_size_0"), "2 µs");
        QCOMPARE(measured.note("XnnpackBackend_3"), "XnnpackBackend");
    }

    void aDelegateOfLiteRtTakesItsPartition() {
        const Measured measured(data("vision_int8.tflite"), {fixture("vision_int8.csv")});
        QCOMPARE(measured.text("CONV_2D_1") + measured.note("QUANTIZE_0"), "500 µsinto CONV_2D_1");
        QCOMPARE(measured.text("SHAPE_2"), "2 µs");
        QVERIFY(measured.all.leftovers.empty());
    }

    void liteRtsMessageHasTheSameRows() {
        const Opened opened(data("vision_int8.tflite"));
        Bytes rows;
        for (Int index = 0; const NodeId id : opened.model().mainGraph().nodes) {
            const std::string name =
                fmt::format("[{}]:{}", opened.model().values[opened.model().nodes[id].outputs[0]].label(), index++);
            rows += field(3, field(1, opened.model().nodes[id].op) + field(2, field(3, index)) + field(4, Int{2}) +
                                 field(5, name));
        }
        const auto file = save(field(3, field(1, field(1, "Primary graph") + field(2, Int{0}) + rows)), "profile.pb");
        QCOMPARE(Measured(data("vision_int8.tflite"), {file}).text("SHAPE_2"), "6 µs");
    }

    void aTableReadsTheSameHoweverItIsSaved_data() {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const QByteArray& text) { QTest::newRow(name) << text; };
        row("plain", "node,score\nfirst,1234.5\nsecond,0.25\n");
        row("German", "\xef\xbb\xbfMessung vom Montag;\r\n;\r\nKnoten;score\r\nfirst;1.234,5\r\nsecond;0,25\r\n");
        row("quoted", "sep=,\n\"score\",\"node\"\n\"1,234.5\",FIRST\n.25, Second \n,third\nTotal,n/a\n");
        row("by tensor, with row numbers", "\ttensor\tscore\n0\ta\t1 234.5\n1\tb\t2.5e-1\n");
        row("UTF-16", QByteArray(QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(
                          u"n\tscore\r\nfirst\t1234,5\r\nsecond\t0,25")));
        row("records", R"([{"name": "first", "score": 1234.5}, {"name": "second", "score": 0.25}])");
        row("lines", "{\"n\": \"first\", \"score\": 1234.5}\n{\"n\": \"second\", \"score\": 0.25}\n");
        row("by column", R"({"score": {"first": 1234.5, "second": 0.25}})");
        row("Model Explorer",
            R"({"main": {"results": {"first": {"score": 1234.5}, "b": {"score": 0.25}}, "gradient": []}})");
    }

    void aTableReadsTheSameHoweverItIsSaved() {
        QFETCH(QByteArray, text);
        const Measured measured = table(text.toStdString());
        QCOMPARE(measured.all.metrics.size(), 1U);
        QCOMPARE(measured.all.metrics[0]->name, "score");
        QCOMPARE(measured.amount("first"), 4938 * measured.amount("second").value());
        QCOMPARE(measured.text("second") + measured.text("third"), "0.25none");
    }

    void aDoubtfulTableIsRefusedWithItsCause() {
        VERIFY_CONTAINS(errorOf([] { table("n\tv\nfirst\t1,234\n"); }), "1,234 may have a decimal mark");
        VERIFY_CONTAINS(errorOf([] { table("n,v\nfirst,1,5\n"); }), "needs quotes");
        VERIFY_CONTAINS(errorOf([] { table("n,v\nfirst,1\nsecond,2\nthird,3O\n"); }), "in the row of third");
        VERIFY_CONTAINS(errorOf([] { table("n,v\nfirst,1\nfirst,2\n"); }), "more than one row");
        VERIFY_CONTAINS(errorOf([] { table("n,v\nfourth,1\n"); }), "no table in which a row names");
    }

    void aColumnWithAUnitOfTimeIsATime() {
        const Measured measured = table("node;Latency (ms)\nzeroth;2\nfirst;1,5\n");
        QCOMPARE(measured.all.metrics[0]->name + measured.text("first"), "Latency1.5 ms");
        QCOMPARE(measured.all.leftovers.at(0).name, "zeroth");
        for (const char* text : {"node,Latency\n,ms\nfirst,1.5\n", "node,Latency\nfirst,1.5 ms\nTotal,1.5 ms\n"}) {
            QCOMPARE(table(text).text("first"), "1.5 ms");
            QVERIFY(table(text).all.leftovers.empty());
        }
    }

    void recordingsShowWhereTheyPart() {
        constexpr float kInfinite = std::numeric_limits<float>::infinity();
        const auto right =
            saveRecording("right.safetensors",
                          {{"x", {1, 2, 3, 4}}, {"a", {1, 2, 3, -3e38F}}, {"b", {3, 4, 0, 0}}, {"y", {1, 1, 1, 1}}});
        const auto wrong = saveRecording(
            "wrong.safetensors",
            {{"x", {1, 2, 3, 4}}, {"a", {1, 2, 3, -kInfinite}}, {"b", {3, 5, 0, 0}}, {"y", {1, kInfinite, 1, 1}}});
        const Measured one(save(threeSteps()), {wrong});
        QCOMPARE(one.all.firstAmiss, one.value("y"));
        QCOMPARE(one.all.sizes.at("batch"), 2);
        const Measured two(save(threeSteps()), {right, wrong});
        QCOMPARE(two.all.firstAmiss, two.value("b"));
        QCOMPARE(two.text("first", two.all.leading) + " " + two.text("second", two.all.leading) + " " +
                     two.text("third", two.all.leading),
                 "0 0.2 not finite");
        VERIFY_CONTAINS(errorOf([] { Measured(save(threeSteps()), {data("arrays.npz")}); }), "none of its tensors");
    }
};

const bool kMeasure = addSuite<MeasureTest>("measure");

} // namespace shapescope::test

#include "measure_test.moc"
