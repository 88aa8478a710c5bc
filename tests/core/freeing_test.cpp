#include "core/document/reports.h"
#include "tests/support/copies.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class FreeingTest : public QObject {
    Q_OBJECT

    static Copy freed(const Bytes& graph, const std::string& input, const Names& symbols) {
        return {save(model(graph + output("y"))), {.sizes = {{}, {input}}, .freed = symbols}};
    }
    static QString refusalOf(const Bytes& graph, const std::string& input, const Names& symbols) {
        return errorOf([&] { freed(graph, input, symbols); });
    }
    static Bytes reshape(const std::string& from, const Ints& target, const std::string& to) {
        return ints(to + "_shape", target) + node("Reshape", {from, to + "_shape"}, {to}, named("make_" + to));
    }
    static Bytes numbers(std::string_view name, const Ints& dims, const std::vector<float>& values) {
        const std::string_view bytes(static_cast<const char*>(static_cast<const void*>(values.data())),
                                     values.size() * 4);
        return field(5, tensorHead(name, dims, kFloat) + field(9, bytes));
    }
    static Bytes heads() {
        return reshape("x", {1, 7, 2, 4}, "split") +
               node("Transpose", {"split"}, {"t"}, attribute("perm", Ints{0, 2, 1, 3})) +
               reshape("t", {2, 7, 4}, "merged") + node("Relu", {"merged"}, {"r"}) + reshape("r", {1, 2, 7, 4}, "y");
    }
    static std::filesystem::path sample(const std::string& body, const std::string& name) {
        std::filesystem::create_directories(scratchPath(name));
        const auto meta = [](const char* tensor, const char* shape) {
            return std::string("class M:\n    name = \"") + tensor + "\"\n    shape = " + shape +
                   "\n    dtype = \"torch.float32\"\n    data = None\n";
        };
        save(meta("L_x_", "[1, 13, 8]") + meta("L_self_table_", "[1, 64, 8]"), name + "/weight_meta.py");
        save(R"({"framework": "torch", "dimension_generalization_passes": ["a_pass"]})", name + "/graph_net.json");
        return save(
            "import torch\n\nclass GraphModule(torch.nn.Module):\n"
            "    def forward(self, L_x_: torch.Tensor, L_self_table_: torch.Tensor):\n" +
                body,
            name + "/model.py");
    }

private Q_SLOTS:
    void aSymbolIsFollowedThroughMergedAxes() {
        const Copy copy = freed(input("x", "1,7,8") + heads(), "x=[batch,seq,8]", {"batch", "seq"});
        QCOMPARE(copy.type("merged"), "f32 [2*batch, seq, 4]");
        QCOMPARE(copy.type("y"), "f32 [batch, 2, seq, 4]");
        QCOMPARE(copy.needs(), "");
        VERIFY_CONTAINS(copy.changes.c_str(), "make_merged: its shape [2, 7, 4] becomes [2*batch, seq, 4].");
    }

    void theSimplestFormNeedsNoNewNode() {
        QCOMPARE(freed(input("x", "1,4,2") + reshape("x", {1, 8}, "y"), "x=[batch,4,2]", {"batch"}).operators(),
                 "Reshape");
    }

    void aClassTokenIsRepeatedForEachSample() {
        const Bytes graph = input("x", "1,5,2") + numbers("token", {1, 1, 2}, {0.3F, -0.8F}) +
                            node("Concat", {"token", "x"}, {"y"}, attribute("axis", Int{1}));
        QCOMPARE(freed(graph, "x=[batch,5,2]", {"batch"}).type("y"), "f32 [batch, 6, 2]");
    }

    void positionsAreCountedAnew() {
        const Bytes graph =
            input("x", "1,5") + numbers("positions", {5}, {0, 1, 2, 3, 4}) + node("Add", {"x", "positions"}, {"y"});
        const Copy copy = freed(graph, "x=[1,seq]", {"seq"});
        QCOMPARE(copy.type("y"), "f32 [1, seq]");
        VERIFY_CONTAINS(copy.operators().c_str(), "Range");
    }

    void aResizeFollowsTheTensorThatItIsAddedTo() {
        const Bytes graph =
            input("x", "1,3,8,12") + ints("sizes", {1, 3, 8, 12}) +
            node("MaxPool", {"x"}, {"p"}, attribute("kernel_shape", Ints{2, 2}) + attribute("strides", Ints{2, 2})) +
            node("Resize", {"p", "", "", "sizes"}, {"up"}) + node("Add", {"up", "x"}, {"y"});
        QCOMPARE(freed(graph, "x=[batch,3,h,w]", {"batch", "h", "w"}).type("up"), "f32 [batch, 3, h, w]");
    }

    void aStaticModelGetsAnotherStaticBatch() {
        const Edits edits{.sizes = {{}, {"x=4x7x8"}, "", true}};
        const Copy copy(save(model(input("x", "1,7,8") + heads() + output("y"))), edits);
        QCOMPARE(copy.type("merged"), "f32 [8, 7, 4]");
        QCOMPARE(copy.operators(), "Reshape Transpose Reshape Relu Reshape");
    }

    void aWeightThatFixesTheSizeIsNamed() {
        const Bytes graph = input("x", "1,5") + numbers("learnt", {5}, {0.3F, 0.1F, -2, 0.7F, 0.5F}) +
                            node("Add", {"x", "learnt"}, {"y"}, named("add_positions"));
        VERIFY_CONTAINS(refusalOf(graph, "x=[1,seq]", {"seq"}),
                        "at add_positions: its weight learnt is made for seq = 5");
    }

    void aTableGetsARowForEachSample() {
        const Bytes graph = input("x", "1,5", kInt64) + numbers("table", {1, 2}, {0.3F, 0.1F}) +
                            node("GatherElements", {"table", "x"}, {"y"}, attribute("axis", Int{1}));
        const Copy copy = freed(graph, "x=[batch,5]", {"batch"});
        QCOMPARE(copy.type("y"), "f32 [batch, 5]");
        QCOMPARE(copy.needs(), "");
    }

    void aLengthOfOneIsNoBatch() {
        VERIFY_CONTAINS(refusalOf(input("x", "1,4,2") + reshape("x", {1, 8}, "y"), "x=[seq,4,2]", {"seq"}),
                        "exported where seq is 1");
    }

    void twoReadingsAreRefused() {
        const Bytes graph = input("x", "1,24") + reshape("x", {1, 4, 6}, "y");
        VERIFY_CONTAINS(refusalOf(graph, "x=[1,seq]", {"seq"}), "nothing decides");
    }

    void samplesAreNeverMixed_data() {
        QTest::addColumn<QByteArray>("graph");
        const auto row = [](const char* name, const Bytes& graph) {
            QTest::newRow(name) << QByteArray::fromStdString(graph);
        };
        row("a softmax over all",
            reshape("x", {12}, "flat") + node("Softmax", {"flat"}, {"s"}) + reshape("s", {1, 3, 4}, "y"));
        row("a mean over all", node("ReduceMean", {"x"}, {"m"}) + node("Sub", {"x", "m"}, {"y"}));
        row("rows that meet",
            reshape("x", {3, 4}, "rows") + node("Transpose", {"rows"}, {"t"}) + node("MatMul", {"rows", "t"}, {"y"}));
        row("a running sum",
            scalar("axis", 0) + reshape("x", {3, 4}, "rows") + node("CumSum", {"rows", "axis"}, {"y"}));
    }

    void samplesAreNeverMixed() {
        QFETCH(QByteArray, graph);
        VERIFY_CONTAINS(refusalOf(input("x", "1,3,4") + graph.toStdString(), "x=[batch,3,4]", {"batch"}),
                        "batch cannot be freed at");
    }

    void theFindingListsEveryPlace() {
        const Opened opened = openGraph(input("x", "batch,7,8") + heads() + output("y"));
        const QString text = findingsText(*opened.document, opened.document->findingsAt(opened.binding, {})).c_str();
        VERIFY_CONTAINS(text, "3 places to change");
        VERIFY_CONTAINS(text, "make_y: its shape [1, 2, 7, 4] becomes [batch, 2, 7, 4]");
    }

    void aPlaceHasItsLineOfSource() {
        const Opened opened(sourcePath("resources/examples/frozen_batch"));
        const QString json = findingsJson(*opened.document, opened.document->findingsAt(opened.binding, {})).c_str();
        VERIFY_CONTAINS(json.section("\"places\"", 1), "model.py:115: features = pooled.reshape(1, -1)");
    }

    void aSampleIsRewritten() {
        const std::filesystem::path path = sample(
            "        rows = L_self_table_[(slice(None, None, None), slice(None, 13, None))]\n"
            "        total = L_x_ + rows\n"
            "        heads = total.view(1, 13, -1, 4)  # stays\n"
            "        return (heads,)\n",
            "static_sample");
        const Copy copy(path, {.sizes = {{}, {"L_x_=[S0,S1,8]"}}, .freed = {"S0", "S1"}}, "freed_sample");
        QCOMPARE(copy.type("heads"), "f32 [S0, S1, 2, 4]");
        const QString code = contentsOf(scratchPath("freed_sample/model.py")).c_str();
        VERIFY_CONTAINS(code, "):\n        S0 = L_x_.size(0)\n        S1 = L_x_.size(1)\n        rows =");
        VERIFY_CONTAINS(code, "slice(None, S1, None)");
        VERIFY_CONTAINS(code, "total.view(S0, S1, -1, 4)  # stays");
        VERIFY_CONTAINS(contentsOf(scratchPath("freed_sample/input_tensor_constraints.py")).c_str(), "{S0: 1, S1: 13}");
        QVERIFY(contentsOf(scratchPath("freed_sample/graph_net.json")).find("a_pass") == std::string::npos);
        VERIFY_CONTAINS(errorOf([&] {
                            Copy(path, {.sizes = {{}, {"L_x_=[S0,13,8]"}}, .freed = {"S0"}}, "freed_sample");
                        }),
                        "is there already");
    }
};

const bool kFreeing = addSuite<FreeingTest>("freeing");

} // namespace shapescope::test

#include "freeing_test.moc"
