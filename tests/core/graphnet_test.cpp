#include <QRegularExpression>

#include "core/formats/formats.h"
#include "core/infer/operator.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class GraphNetTest : public QObject {
    Q_OBJECT

    static std::filesystem::path bundled() { return sourcePath("resources/examples/frozen_batch"); }

    static std::filesystem::path sample(const std::string& folder, const std::string& statements,
                                        const std::string& parameters = "x") {
        std::filesystem::create_directories(scratchPath(folder));
        save("class M:\n    name = 'x'\n    shape = [2, 6]\n    dtype = 'torch.float32'\n", folder + "/weight_meta.py");
        save(
            "dynamic_dim_constraint_symbol2example_value = {S0: 6}\ndynamic_dim_constraint_input_shapes = [([2, S0], "
            "'x')]",
            folder + "/input_tensor_constraints.py");
        return save("class GraphModule(torch.nn.Module):\n  def forward(self, " + parameters + "):\n" + statements,
                    folder + "/model.py");
    }

private Q_SLOTS:
    void rulesGiveWhatTorchGave() {
        const std::filesystem::path folder = sourcePath("tests/data/aten_rules");
        const std::array opened{Opened(folder), Opened(folder, {{"B=4", "T=8"}, {}})};
        QCOMPARE(opened[0].notices(), "");
        int count = 0;
        const QString code = QString::fromStdString(contentsOf(folder / "model.py"));
        for (const QRegularExpressionMatch& line :
             QRegularExpression(R"((\w+) = .*  # (.*); (.*))").globalMatch(code)) {
            const std::string name = line.captured(1).toStdString();
            for (int run = 0; const Opened& each : opened) {
                const TensorType& type = each.inference().types[each.value(name)];
                QStringList sizes;
                for (const Dim& dim : type.shape.value_or(Shape(9)))
                    sizes += each.binding.sizeOf(dim) ? QString::number(each.binding.sizeOf(dim).value_or(0)) : "null";
                QCOMPARE(
                    name + ": " + std::string(infoOf(type.dtype).name) + " [" + sizes.join(", ").toStdString() + "]",
                    name + ": " + line.captured(2 + run++).toStdString());
            }
            ++count;
        }
        QVERIFY(count > 45);
        QCOMPARE(opened[0].type("repeated"), "i64 [B, 3*T + 3]");
    }

    void anOperatorInPlaceKeepsItsEdge() {
        const Opened opened(sourcePath("tests/data/aten_rules"));
        const Node& write = opened.model().nodes[opened.node("written")];
        QCOMPARE(write.op, "operator.setitem");
        QCOMPARE(opened.model().values[write.inputs[0]].name, "filled");
    }

    void aSampleHasNamesModulesAndSources() {
        const Opened opened(bundled() / "graph_net.json");
        const Model& model = opened.model();
        QCOMPARE(opened.sizes("logits"), "[1, 10]");
        QCOMPARE(std::string(lookUp(model.metadata, "dynamic")), "true");
        const Node& node = model.nodes[opened.node("qkv_1")];
        QCOMPARE(model.scopePath(node.scope), "blocks.1/attn/qkv");
        QCOMPARE(model.scopePath(model.nodes[opened.node("x_2")].scope), "blocks.1");
        QCOMPARE(inputName(opened.inference().nodes[opened.node("qkv_1")].op, node, 2), "bias");
        QCOMPARE(std::string(model.values[node.inputs[1]].label()), "blocks.1.attn.qkv.weight");
        QCOMPARE(std::string(lookUp(model.values[node.inputs[1]].metadata, "deviation")), "0.02");
        QCOMPARE(std::string(lookUp(model.nodes[opened.node("features")].metadata, "source")),
                 "features = pooled.reshape(1, -1)");
        QCOMPARE(Opened(save(opened.json(), "again.json")).json(), opened.json());
        VERIFY_CONTAINS(errorOf([&] { opened.document->refuseToOverwrite(bundled() / "graph_net.json"); }), "model");
    }

    void codeAsPeopleSaveItReadsTheSame() {
        const std::string clean = "    y = x.t()\n    z = torch.cat([y, y], dim=1)\n    return (z,)\n";
        sample("messy", clean);
        const Opened messy(
            save("\xef\xbb\xbf# caf\xe9\r\nclass GraphModule(torch.nn.Module):\r\n\tdef forward(self, x):\r\n\r\n\t\ty "
                 "= x.t(); q = None # '\r\n"
                 "\t\tz = torch.cat(\r\n[y, y],\r\n\t\t\tdim=1,\r\n)\r\n\t\treturn \\\r\n (z,)",
                 "messy/model.py"));
        QCOMPARE(messy.notices(), "");
        QCOMPARE(messy.type("z"), Opened(sample("clean", clean)).type("z"));
        QCOMPARE(messy.type("z"), "f32 [S0, 4]");
    }

    void whatIsNotUnderstoodIsANoticeWithItsLine() {
        const Opened opened(
            sample("odd", "    a = [i for i in x]\n    b = torch.frobnicate(x)\n    c = x + 1\n    d = (" +
                              std::string(300, '(') + "\n    return (a, b, c)\n"));
        const QString notices = QString::fromStdString(opened.notices());
        VERIFY_CONTAINS(notices, "model.py:3: the statement is left out");
        VERIFY_CONTAINS(notices, "torch.frobnicate");
        VERIFY_CONTAINS(notices, "model.py:6: the statement is left out, because it is nested more than 200 deep");
        QCOMPARE(opened.type("c"), "f32 [2, S0]");
        QCOMPARE(opened.model().mainGraph().outputs.size(), 3U);
        VERIFY_CONTAINS(errorOf([] { Opened(save("def main(): pass\n", "odd/model.py")); }), "holds no graph");
    }

    void aRecordedSymIntIsTheSizeOfItsTensor() {
        const Opened opened(sample("symint", "    y = torch.zeros((s3, s3))\n    return y\n", "s3: torch.SymInt, x"));
        QCOMPARE(opened.sizes("y"), "[size, size_2]"); // 2 and S0 are both candidates
        save("class M:\n    name = 'x'\n    shape = [1, 6]\n    dtype = 'torch.float32'\n", "symint/weight_meta.py");
        QCOMPARE(Opened(scratchPath("symint")).type("y"), "f32 [S0, S0]");
    }

    void slopesAndScatteredIndicesMakeDemands() {
        QCOMPARE(Opened(sample("slopes", "    y = torch.prelu(x, torch.ones(6))\n    return y\n")).needs(), "S0 = 6");
        QCOMPARE(Opened(sample("scatter",
                               "    at = torch.arange(5).unsqueeze(0)\n    y = x.scatter(1, at, 1.0)\n    return y\n"))
                     .needs(),
                 "S0 ≥ 5");
    }

    void squeezingWhatMayBeOneIsDecidedOnlyByTheRestOfTheGraph() {
        QCOMPARE(Opened(sample("open", "    y = x.squeeze(1)\n    return y\n")).type("y"), "f32 […?]");
        const Opened forced(sample("forced", "    y = x.squeeze(1)\n    z = y.permute(1, 0)\n    return z\n"));
        QCOMPARE(forced.type("z"), "f32 [S0, 2]");
        QCOMPARE(forced.needs(), "S0 ≥ 2");
    }

    void fixedSizesDecideASqueeze() {
        const std::filesystem::path file = sample("fixed", "    y = x.squeeze()\n    return y\n");
        QCOMPARE(Opened(file, {{"S0=1"}, {}}).type("y"), "f32 […?]");
        QCOMPARE(Opened(file, {{"S0=1"}, {}, "", true}).type("y"), "f32 [2]");
        QCOMPARE(Opened(file, {{}, {"x=2x5"}, "", true}).type("y"), "f32 [2, 5]");
        VERIFY_CONTAINS(errorOf([&] { Opened(file, {{"S1=1"}, {}, "", true}); }), "no symbol");
    }

    void anUpdateByAnUnknownKeepsItsType() {
        const Opened opened(sample("update",
                                   "    a = torch.frobnicate(x)\n    b = x * a\n    x *= a\n    c = x\n"
                                   "    return (b, c)\n"));
        QCOMPARE(opened.type("c"), "f32 [2, S0]");
        QVERIFY(!opened.inference().types[opened.value("b")].shape);
    }

    void subgraphsAreOneModel() {
        sample("whole/subgraph_10", "    y = x.t()\n    return y\n");
        sample("whole/subgraph_2", "    y = x + x\n    return y\n");
        QCOMPARE(modelsAt(scratchPath("whole")).size(), 1U);
        const Opened opened(scratchPath("whole"), {{}, {"x=2x9"}, "subgraph_10"});
        const Graph& second = opened.model().graphs[opened.model().findGraph("subgraph_10")];
        QCOMPARE(opened.model().mainGraph().name, "subgraph_2");
        QCOMPARE(opened.binding.elementCount(opened.inference().types[second.outputs[0]]), 18);
        QCOMPARE(opened.binding.elementCount(opened.inference().types[opened.model().mainGraph().outputs[0]]), 12);
        QCOMPARE(Opened(save(opened.json(), "whole.json")).json(), opened.json());
    }
};

const bool kGraphNetAdded = addSuite<GraphNetTest>("graphnet");

} // namespace shapescope::test

#include "graphnet_test.moc"
