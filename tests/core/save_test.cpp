#include <fmt/format.h>
#include <random>

#include "core/edit/onnx/external_data.h"
#include "tests/support/copies.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class SaveTest : public QObject {
    Q_OBJECT

    /// x -> a -> b -> y, where b is flattened by its own size.
    static Bytes chain() {
        return input("x", "batch,4,6") + weight("w", {6, 8}) + ints("rest", {-1}) +
               node("MatMul", {"x", "w"}, {"a"}, named("/head/MatMul")) +
               node("Relu", {"a"}, {"b"}, named("/head/Relu")) +
               node("Shape", {"b"}, {"n"}, named("/tail/Shape") + attribute("end", Int{1})) +
               node("Concat", {"n", "rest"}, {"to"}, named("/tail/Concat") + attribute("axis", Int{0})) +
               node("Reshape", {"b", "to"}, {"y"}, named("/tail/Reshape")) + output("y");
    }
    static Bytes withData(std::string_view name, const Ints& dims, const Bytes& fields) {
        return field(5, tensorHead(name, dims, kFloat) + fields);
    }
    static Bytes external(std::string_view file, Int offset, Int length) {
        return entry(13, "location", file) + entry(13, "offset", std::to_string(offset)) +
               entry(13, "length", std::to_string(length)) + field(14, Int{1});
    }
    static QString refusalOf(const Bytes& graph, const Edits& edits) {
        std::filesystem::remove(scratchPath("refused.onnx"));
        const QString error = errorOf([&] { Copy(save(model(graph)), edits, "refused.onnx"); });
        return std::filesystem::exists(scratchPath("refused.onnx")) ? "it was written" : error;
    }

    /// Each node takes the last value, and some take an earlier one of the same shape too.
    static Bytes randomChain(std::minstd_rand& random, int length) {
        Bytes graph = input("v0", "batch,seq,4") + ints("rest", {-1}) + ints("one", {1}) + ints("far", {1000});
        for (int i = 0; i < length; ++i) {
            const std::string from = fmt::format("v{}", i);
            const std::string to = fmt::format("v{}", i + 1);
            switch (random() % 6) {
                case 0:
                    graph += node("Concat", {from, from}, {to}, attribute("axis", static_cast<Int>(random() % 3)));
                    break;
                case 1:
                    graph += node("Transpose", {from}, {to}, attribute("perm", Ints{1, 2, 0}));
                    break;
                case 2:
                    graph += node("Shape", {from}, {to + "s"}, attribute("end", Int{2})) +
                             node("Concat", {"rest", to + "s"}, {to + "t"}, attribute("axis", Int{0})) +
                             node("Reshape", {from, to + "t"}, {to});
                    break;
                case 3:
                    graph += node("Concat", {from, from}, {to + "d"}, attribute("axis", Int{1})) +
                             node("Slice", {to + "d", "one", "far", "one"}, {to});
                    break;
                default:
                    graph += node("Relu", {from}, {to + "r"}) + node("Add", {from, to + "r"}, {to});
            }
        }
        return graph + output(fmt::format("v{}", length));
    }

private Q_SLOTS:
    void aPlainCopyHasTheSameBytes() {
        const Bytes file = model(chain() + field(900, "unknown in the graph"), 20, field(901, "unknown in the model"));
        QCOMPARE(Copy(save(file), {}).bytes(), file);
    }

    void unknownFieldsOutlastAnEdit() {
        const Bytes graph = input("x", "n") + node("Relu", {"x"}, {"a"}, field(77, "of the node")) +
                            node("Exp", {"a"}, {"y"}) + output("y") + field(900, "of the graph");
        const Copy copy(save(model(graph, 20, field(901, "of the model"))), {.to = {"a"}, .renamed = {{"x", "image"}}});
        QCOMPARE(copy.ends(), "image -> a");
        for (const char* text : {"of the node", "of the graph", "of the model"})
            QVERIFY(copy.bytes().find(text) != std::string::npos);
    }

    void shapesAreDeclaredAsExpressions() {
        const Bytes graph = input("x", "n,3") + node("Concat", {"x", "x"}, {"a"}, attribute("axis", Int{0})) +
                            node("Relu", {"a"}, {"y"}) + output("y");
        const Copy copy(save(model(graph)), {.declaresShapes = true});
        const std::vector<DeclaredDim> expected{std::string("2*n"), Int{3}};
        for (const char* name : {"a", "y"}) QVERIFY(copy.model().values[copy.value(name)].declared->shape == expected);
    }

    void fixedSizesLeaveNoArithmetic() {
        const Copy copy(save(model(chain())), {.sizes = {.sets = {"batch=5"}, .inputs = {}, .fixes = true}});
        QCOMPARE(copy.operators(), "MatMul Relu Reshape");
        QCOMPARE(copy.type("y"), "f32 [5, 32]");
    }

    void fixedSizesSettleABranch() {
        const Bytes then = node("Relu", {"x"}, {"t"}) + output("t");
        const Bytes otherwise = node("Exp", {"x"}, {"e"}) + output("e");
        const Bytes graph = input("x", "n") + scalar("one", 1) + node("Size", {"x"}, {"count"}) +
                            node("Equal", {"count", "one"}, {"single"}) +
                            node("If", {"single"}, {"y"}, body("then_branch", then) + body("else_branch", otherwise)) +
                            output("y");
        QCOMPARE(Copy(save(model(graph)), {.sizes = {{"n=1"}, {}, "", true}}).operators(), "Relu");
        QCOMPARE(Copy(save(model(graph)), {.sizes = {{"n=2"}, {}, "", true}}).operators(), "Exp");
    }

    void cutsKeepOnlyWhatIsNeeded() {
        const std::filesystem::path path = save(model(chain()));
        const Copy head(path, {.to = {"a"}}, "head.onnx");
        QCOMPARE(head.operators(), "MatMul");
        const Copy tail(path, {.from = {"b"}}, "tail.onnx");
        QCOMPARE(tail.ends(), "b -> y");
        QCOMPARE(tail.type("b"), "f32 [batch, 4, 8]");
        QCOMPARE(tail.document->cost().parameters(), 1);
        QCOMPARE(Copy(path, {.scope = "head"}).ends(), "x -> b");
        QCOMPARE(Copy(path, {.exposed = {"a"}}).ends(), "x -> y a");
        QCOMPARE(Copy(path, {.exposed = {"all"}}).ends(), "x -> y a b n to");
    }

    void whatABodyCapturesStaysAndIsRenamed() {
        const Bytes then = node("Add", {"x", "outer"}, {"t"}) + output("t");
        const Bytes otherwise = node("Neg", {"x"}, {"e"}) + output("e");
        const Bytes graph = input("x", "n") + input("c", "", kBool) + node("Exp", {"x"}, {"outer"}) +
                            node("If", {"c"}, {"r"}, body("then_branch", then) + body("else_branch", otherwise)) +
                            node("Relu", {"r"}, {"y"}) + output("y");
        const Copy copy(save(model(graph)), {.to = {"r"}, .renamed = {{"x", "signal"}, {"n", "length"}}});
        QCOMPARE(copy.operators(), "Exp If");
        QCOMPARE(copy.type("r"), "f32 [length]");
        QCOMPARE(copy.notices(), "");
    }

    void aFunctionGoesWithItsLastCall() {
        const Bytes function = field(1, "Twice") + field(10, "own") + field(4, "p") + field(5, "q") +
                               field(7, field(1, "p") + field(1, "p") + field(2, "q") + field(4, "Add")) +
                               field(9, field(2, Int{20}));
        const Bytes more = field(25, function) + field(8, field(1, "own") + field(2, Int{1}));
        const Bytes graph =
            input("x", "n") + node("Relu", {"x"}, {"a"}) + node("own:Twice", {"a"}, {"y"}) + output("y");
        const std::filesystem::path path = save(model(graph, 20, more));
        QCOMPARE(Copy(path, {.from = {"a"}}).model().graphs.size(), 2U);
        QCOMPARE(Copy(path, {.to = {"a"}}).model().graphs.size(), 1U);
    }

    void externalDataGoesBesideTheCopy() {
        const std::string kept(4000, 'k');
        save(std::string(4000, 'd') + kept, "weights.bin");
        const Bytes graph = input("x", "n,1000") + withData("dropped", {1000}, external("weights.bin", 0, 4000)) +
                            withData("kept", {1000}, external("weights.bin", 4000, 4000)) +
                            node("Add", {"x", "dropped"}, {"a"}) + node("Mul", {"a", "kept"}, {"y"}) + output("y");
        std::filesystem::create_directories(scratchPath("elsewhere"));
        const Copy copy(save(model(graph)), {.from = {"a"}}, "elsewhere/tail.onnx");
        // A tensor keeps its place within a page, so that a runtime can still map it.
        QCOMPARE(contentsOf(scratchPath("elsewhere/tail.onnx.data")), std::string(4000, '\0') + kept);
        QCOMPARE(copy.notices(), "");
    }

    void weightsMoveOutOfAFileThatWouldBeTooLarge() {
        const std::string numbers(40000, 'w');
        const Bytes graph = input("x", "10000") + withData("w", {10000}, field(9, numbers)) +
                            node("Add", {"x", "w"}, {"y"}) + output("y");
        const Progress progress;
        onnx::Draft draft(save(model(graph)), progress);
        const onnx::DataFile data(draft, "copy.data", 1000);
        QCOMPARE(data.size(), std::ssize(numbers));
        QVERIFY(draft.file().size() < 1000);
    }

    void whatCannotBeRightIsRefused() {
        VERIFY_CONTAINS(refusalOf(chain(), {.to = {"nothing"}}), "there is no value");
        VERIFY_CONTAINS(refusalOf(chain(), {.to = {"/head/Relu"}}), "is a node");
        VERIFY_CONTAINS(refusalOf(chain(), {.scope = "middle"}), "there is no block");
        VERIFY_CONTAINS(refusalOf(chain(), {.renamed = {{"x", "a"}}}), "another value is called a");
        VERIFY_CONTAINS(refusalOf(chain(), {.freed = {"width"}}), "no input has a dimension");
        const Bytes pairs = input("x", "n") + ints("to", {-1, 2}) + node("Reshape", {"x", "to"}, {"y"}) + output("y");
        VERIFY_CONTAINS(refusalOf(pairs, {.sizes = {{"n=3"}, {}, "", true}}), "an error that the original does not");
    }

    void theOriginalAndAnEarlierCopyAreNeverHarmed() {
        const Bytes file = model(chain());
        const std::filesystem::path path = save(file);
        VERIFY_CONTAINS(errorOf([&] { Copy(path, {.to = {"a"}}, "model.onnx"); }), "never changed");
        const std::filesystem::path earlier = save("earlier", "earlier.onnx");
        std::stop_source stop;
        const auto stopAtWriting = [&](std::string_view stage, double) {
            if (stage == "Saving") stop.request_stop();
        };
        const Progress cancelling{stop.get_token(), stopAtWriting};
        QVERIFY_THROWS_EXCEPTION(Cancelled, saveCopy(*Opened(path).document, {}, earlier, cancelling));
        QCOMPARE(contentsOf(path), file);
        QCOMPARE(contentsOf(earlier), "earlier");
        for (const auto& each : std::filesystem::directory_iterator(path.parent_path()))
            QVERIFY(!each.path().filename().string().starts_with(".shapescope"));
    }

    void otherFormatsSayThatSavingIsForOnnx() {
        for (const char* name : {"cnn_traced.pt", "control_flow.v1.json", "lstm.tflite", "aten_rules"})
            VERIFY_CONTAINS(errorOf([&] { Copy(sourcePath("tests/data") / name, {}); }), "saving is for ONNX");
    }

    void copiesAgreeWithInference() {
        const unsigned seeds = qEnvironmentVariable("SHAPESCOPE_SEEDS", "40").toUInt();
        for (unsigned seed = 1; seed <= seeds; ++seed) {
            std::minstd_rand random(seed * 7919UL);
            const int length = 3 + static_cast<int>(random() % 5);
            const std::filesystem::path path = save(model(randomChain(random, length)));
            const SizeFlags sizes{{fmt::format("batch={}", 1 + random() % 4), fmt::format("seq={}", 1 + random() % 9)},
                                  {}};
            const Opened original(path, sizes);
            const std::string middle = fmt::format("v{}", 1 + random() % static_cast<unsigned>(length - 1));
            const std::string last = fmt::format("v{}", length);

            const Copy fixed(path, {.sizes = {sizes.sets, {}, "", true}}, "fixed.onnx");
            QVERIFY(fixed.operators().find("Shape") == std::string::npos);
            const Copy declared(path, {.declaresShapes = true}, "declared.onnx");
            QCOMPARE(declared.notices(), "");
            for (int i = 0; i <= length; ++i) {
                const std::string name = fmt::format("v{}", i);
                QCOMPARE(fixed.sizes(name), original.sizes(name));
                QCOMPARE(declared.type(name), original.type(name));
            }
            const Copy head(path, {.to = {middle}}, "head.onnx");
            const Copy tail(path, {.sizes = {sizes.sets, {}, "", true}, .from = {middle}}, "tail.onnx");
            QCOMPARE(head.type(middle), original.type(middle));
            QCOMPARE(tail.ends(), fmt::format("{} -> {}", middle, last));
            QCOMPARE(tail.sizes(last), original.sizes(last));
        }
    }
};

const bool kSave = addSuite<SaveTest>("save");

} // namespace shapescope::test

#include "save_test.moc"
