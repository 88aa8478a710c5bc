#include <random>

#include "core/analysis/type_text.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class OnnxTest : public QObject {
    Q_OBJECT

    static QString noticesOf(const Opened& opened) { return QString::fromStdString(opened.notices()); }
    static Bytes external(std::string_view name, const Ints& dims, Int dtype, std::string_view location) {
        return field(5, tensorHead(name, dims, dtype) + entry(13, "location", location) + entry(13, "offset", "8") +
                            field(14, 1));
    }

private Q_SLOTS:
    void theFilesOwnMetadataChangesNoCount() {
        const Bytes claims = entry(16, "tied to", "other") + entry(16, "role", "state");
        const Bytes tensor = field(5, tensorHead("w", {2, 3}, kFloat) + field(9, Bytes(24, '\0')) + claims);
        const Opened opened = openGraph(input("x", "n,2") + tensor + node("MatMul", {"x", "w"}, {"y"}) + output("y"));
        QCOMPARE(std::string(lookUp(opened.model().values[opened.value("w")].metadata, "role")), "state");
        QCOMPARE(opened.document->cost().parameters(), 6);
        QCOMPARE(Opened(save(opened.json(), "claims.json")).document->cost().parameters(), 6);
    }

    void readsEveryKindOfAttribute() {
        const auto kind = [](std::string_view name, const Bytes& data) { return field(5, field(1, name) + data); };
        const Bytes half = std::string("\x15\x00\x00\x00\x3f", 5);
        const Bytes tensor = tensorHead("", {2}, kInt64) + field(7, 4) + field(7, 5);
        const Bytes sparse = field(1, tensorHead("", {2}, kFloat)) + field(3, 9) + field(3, 9);
        const Opened opened = openGraph(node(
            "my:Op", {}, {"y"},
            kind("a", half) + attribute("b", -3) + attribute("c", "text") + kind("d", field(5, tensor)) +
                body("e", field(2, "inner")) + kind("f", field(22, sparse)) + kind("g", field(14, tensorType("n,2"))) +
                kind("h", field(7, std::string("\xcd\xcc\xcc\x3d", 4))) + attribute("i", Ints{1, 2}) +
                kind("j", field(9, "p") + field(9, "q")) + kind("k", field(10, tensor)) +
                kind("l", field(11, field(2, "listed"))) + kind("m", field(23, sparse)) +
                kind("n", field(15, tensorType("", kBool))) + kind("o", field(20, 2))));
        const Node& only = opened.model().nodes[opened.model().mainGraph().nodes[0]];
        QStringList texts;
        for (const Attribute& each : only.attributes)
            texts += QString::fromStdString(attributeText(opened.model(), only, each, 9));
        QCOMPARE(texts, QStringList({"0.5", "-3", "text", "i64 [2] = [4, 5]", "inner", "sparse f32 [9, 9]",
                                     "f32 [n, 2]", "[0.1]", "[1, 2]", "[p, q]", "[i64 [2] = [4, 5]]", "[listed]",
                                     "[sparse f32 [9, 9]]", "[bool []]", "0"}));
        QCOMPARE(Opened(save(opened.json(), "attributes.json")).json(), opened.json());
    }

    void readsContainerTypes() {
        const auto typed = [](std::string_view name, const Bytes& type) {
            return field(11, field(1, name) + field(2, type));
        };
        const Bytes map = field(5, field(1, kInt64) + field(2, tensorType("")));
        const Opened opened =
            openGraph(typed("maps", field(4, field(1, map))) + typed("maybe", field(9, field(1, tensorType("n")))) +
                      typed("sparse", field(8, field(1, kFloat) + field(2, field(1, field(1, 4))))) +
                      field(15, field(1, tensorHead("few", {2}, kFloat)) + field(3, 100)));
        QCOMPARE(opened.type("maps"), "sequence<map<i64, f32 []>>");
        QCOMPARE(opened.type("maybe"), "optional<f32 [n]>");
        QCOMPARE(opened.type("sparse"), "sparse<f32 [4]>");
        QCOMPARE(opened.type("few"), "f32 [100]");
        QCOMPARE(opened.document->cost().parameters(), 2);
        QCOMPARE(Opened(save(opened.json(), "containers.json")).json(), opened.json());
    }

    void knowsEveryDTypeAndNoticesAnUnknownOne() {
        Bytes graph;
        for (Int code = 1; code <= 27; ++code) graph += input("x" + std::to_string(code), "1", code == 27 ? 99 : code);
        const Opened opened = openGraph(graph);
        QStringList names;
        for (const TensorType& type : opened.inference().types) names += QString::fromUtf8(infoOf(type.dtype).name);
        QCOMPARE(
            names.join(' '),
            "float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64 complex64 "
            "complex128 bfloat16 "
            "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz uint4 int4 float4_e2m1 float8_e8m0 uint2 int2 ");
        VERIFY_CONTAINS(noticesOf(opened), "unknown-dtype: Unknown dtype: ONNX data type 99");
    }

    void anInitializerThatIsAlsoAnInputIsAWeight() {
        const Opened opened =
            openGraph(input("x", "n,2") + input("w", "2") + weight("w", {2}) + node("Add", {"x", "w"}, {"y"}), 9);
        QCOMPARE(opened.model().mainGraph().inputs.size(), 1);
        QCOMPARE(opened.model().values[opened.value("w")].kind, ValueKind::Weight);
    }

    void externalDataIsOptionalAndStaysInsideTheFolder() {
        save(std::string(8, '\0') + std::string("\3\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0", 16), "data.bin");
        const auto reshaped = [](std::string_view location, const std::string& name) {
            return Opened(
                save(model(input("x", "6") + external("s", {2}, kInt64, location) + node("Reshape", {"x", "s"}, {"y"})),
                     name));
        };
        QCOMPARE(reshaped("data.bin", "a.onnx").type("y"), "f32 [3, 2]");
        QCOMPARE(reshaped("data.bin", "a.onnx").notices(), "");
        QCOMPARE(reshaped("gone.bin", "a.onnx").type("y"), "f32 [?, ?]");
        VERIFY_CONTAINS(noticesOf(reshaped("gone.bin", "a.onnx")), "missing: gone.bin");
        QCOMPARE(reshaped("../data.bin", "inner/a.onnx").type("y"), "f32 [?, ?]");
        VERIFY_CONTAINS(noticesOf(reshaped("../data.bin", "inner/a.onnx")), "outside the model's folder");
    }

    void oddGraphsStillOpenWithANotice() {
        VERIFY_CONTAINS(noticesOf(openGraph(node("Relu", {"b"}, {"a"}) + node("Relu", {"a"}, {"b"}))), "cycle");
        VERIFY_CONTAINS(noticesOf(openGraph(node("Relu", {"ghost"}, {"a"}))), "Nothing produces ghost");
        VERIFY_CONTAINS(noticesOf(openGraph(input("x", "1") + node("acme:Blend", {"x"}, {"y"}))),
                        "Unknown operator: acme.Blend");
        VERIFY_CONTAINS(noticesOf(openGraph(input("x", "1") + node("Relu", {"x"}, {"y"}) + node("Relu", {"y"}, {"y"}))),
                        "duplicate-value");
    }

    void nodesNeedNeitherOrderNorNames() {
        const Opened opened = openGraph(input("x", "n") + node("Relu", {"b"}, {"c"}, named("twin")) +
                                        node("Relu", {"a"}, {"b"}, named("twin")) + node("Relu", {"x"}, {"a"}));
        QCOMPARE(opened.type("c"), "f32 [n]");
        QCOMPARE(opened.node("twin_1"), NodeId(1));
        QCOMPARE(opened.node("Relu_2"), NodeId(2));
    }

    void modulesComeFromNamesOrMetadata() {
        const Opened opened = openGraph(
            node("Relu", {}, {}, named("/enc/layer.0/Relu")) +
            node("Relu", {}, {}, named("net/conv/Relu;net/other/Add")) +
            node("Relu", {}, {}, entry(9, "pkg.torch.onnx.name_scopes", "['', 'enc', 'enc.layers.3', 'relu']")));
        QStringList paths;
        for (const Node& each : opened.model().nodes)
            paths += QString::fromStdString(opened.model().scopePath(each.scope));
        QCOMPARE(paths, QStringList({"enc/layer.0", "net/conv", "enc/layers.3"}));
    }

    void badFilesNameTheCause() {
        const std::string whole = contentsOf(sourcePath("tests/data/cnn_qdq.onnx"));
        const auto problem = [](std::string_view bytes) { return errorOf([&] { openDocument(save(bytes)); }); };
        VERIFY_CONTAINS(problem(""), "empty");
        VERIFY_CONTAINS(problem("<html>Not found</html>"), "saved HTML page");
        VERIFY_CONTAINS(problem("Not found, sorry."), "not a model in any format");
        VERIFY_CONTAINS(problem("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
        VERIFY_CONTAINS(problem(whole.substr(0, whole.size() / 2)), "cut short");
        VERIFY_CONTAINS(problem(model(field(1, field(4, 7)))), "damaged in the part at byte");
        VERIFY_CONTAINS(errorOf([] { openDocument(scratchPath("absent.onnx")); }), "No such file");
        Bytes nested;
        for (int depth = 0; depth < 100; ++depth) nested = node("If", {}, {}, body("then_branch", nested));
        VERIFY_CONTAINS(problem(model(nested)), "nested more than 64 deep");
    }

    void damagedFilesOpenOrAreRefused() {
        std::minstd_rand random(1);
        int opened = 0;
        int refused = 0;
        for (const char* name :
             {"tests/data/repeat_legacy.onnx", "tests/data/cnn_qdq.onnx", "resources/examples/control_flow.onnx"}) {
            const std::string whole = contentsOf(sourcePath(name));
            for (int round = 0; round < 100; ++round) {
                std::string bytes = whole;
                for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
                ++(errorOf([&] { Opened(save(bytes)).json(); }) == "no error" ? opened : refused);
            }
        }
        QVERIFY(opened > 50 && refused > 50);
    }
};

const bool kOnnxTestAdded = addSuite<OnnxTest>("onnx");

} // namespace shapescope::test

#include "onnx_test.moc"
