#include <QRegularExpression>
#include <random>

#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/io/input_file.h"
#include "tests/support/fuzz_targets.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// Files that are not what they should be, whatever their format.
class DamageTest : public QObject {
    Q_OBJECT

    static Bytes fixture(const std::string& name) { return contentsOf(sourcePath("tests/data/" + name)); }
    static QString problemWith(const Bytes& bytes, const std::string& name) {
        return errorOf([&] { Opened(save(bytes, name)); });
    }

private Q_SLOTS:
    void mutatedFilesOpenOrAreRefused_data() {
        QTest::addColumn<QString>("reader");
        for (const std::string& name : FuzzTarget::names()) QTest::newRow(name.c_str()) << name.c_str();
    }

    void mutatedFilesOpenOrAreRefused() {
        QFETCH(QString, reader);
        const FuzzTarget target(reader.toStdString());
        const std::vector<std::string> seeds = target.seeds();
        for (const std::string& seed : seeds) QCOMPARE(target.run(seed), "");
        std::minstd_rand random(1);
        int refused = 0;
        for (std::size_t round = 0; round < 150; ++round) {
            std::string bytes = seeds[round % seeds.size()];
            const auto place = [&] { return 1 + random() % std::max<std::size_t>(bytes.size() - 1, 1); };
            const std::size_t at = place();
            if (round % 5 == 0) bytes.resize(at);
            if (round % 5 == 1) bytes.replace(at, 32, 32, '\0');
            if (round % 5 == 2) bytes.replace(at, 8, "\xff\xff\xff\xff\xff\xff\xff\x7f");
            if (round % 5 == 3) bytes.insert(at, bytes.substr(place(), 24));
            if (round % 5 == 4) bytes.replace(at, 1, 1, static_cast<char>(random()));
            refused += target.run(bytes).empty() ? 0 : 1;
        }
        QVERIFY(refused > 0 && refused < 150);
    }

    void everyLineHasABoxToStartAt() {
        QByteArray program = QByteArray::fromStdString(fixture("paddle_pir/inference.json"));
        const Opened opened(save(program.replace("1.fetch", "7.fetch").toStdString(), "unfetched.json"));
        const auto builder = builderFor(opened.document);
        const FoldedGraph& folded = builder->source()->outline->folded;
        for (const Unit& unit : folded.units)
            QVERIFY(std::ranges::all_of(*unit.links, [&](ValueId link) { return bool(folded.sourceOf[link]); }));
    }

    void namesAndWrappersMakeNoDifference_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"repeat_legacy.onnx", "derived_dims.pt2", "cnn_traced.pt", "control_flow.pte",
                                 "text.tflite", "blocks.gguf", "small.safetensors", "control_flow.v1.json",
                                 "cnn_frozen.pb", "nested.h5", "lstm_scan.mlir"})
            QTest::newRow(name) << name;
    }

    void namesAndWrappersMakeNoDifference() {
        QFETCH(QString, name);
        const Bytes bytes = fixture(name.toStdString());
        const std::string expected = Opened(sourcePath("tests/data/" + name.toStdString())).json();
        for (const auto& [other, contents] : NamedFiles{
                 {"MODEL.ONNX.bak", bytes},
                 {"模型 é/plain", bytes},
                 {"m.gz", gzipOf(bytes)},
                 {"m.zip", zipOf({{"export/README", "Hello."}, {"export/m", bytes}, {"__MACOSX/export/._m", "?"}})}})
            QVERIFY2(Opened(save(contents, name.toStdString() + "/" + other)).json() == expected, other.c_str());
    }

    void whatIsUnpackedLastsAsLongAsTheModel() {
        std::filesystem::path unpacked;
        {
            const Opened opened(save(gzipOf(fixture("small.safetensors")), "s.gz"));
            unpacked = opened.model().values[opened.value("l.0.w")].constant->place->file;
            QVERIFY(std::filesystem::exists(unpacked));
        }
        QVERIFY(!std::filesystem::exists(unpacked));
        QVERIFY(std::filesystem::exists(scratchPath("s.gz")));
    }

    void aZipCannotWriteOutsideItsFolder() {
        const std::filesystem::path outside = scratchPath("escaped");
        QCOMPARE(
            Opened(
                save(zipOf({{outside.string(), "x"}, {"../.." + outside.string(), "x"}, {"m", fixture("text.tflite")}}),
                     "slip.zip"))
                .model()
                .format,
            "tflite");
        QVERIFY(!std::filesystem::exists(outside));
    }

    void theCauseIsNamed_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* name, const Bytes& bytes, const char* cause) {
            QTest::newRow(name) << name << QByteArray::fromStdString(bytes) << cause;
        };
        row("empty.onnx", "", "empty");
        row("lfs.safetensors", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull");
        row("page.pt", "\n\n<!DOCTYPE html><html>", "saved HTML page");
        row("zeros.gguf", Bytes(9000, '\0'), "all zero");
        row("cut.onnx.gz", gzipOf(fixture("repeat_legacy.onnx")).substr(0, 700), "cut short at byte 700");
        row("photos.zip", zipOf({{"a.jpg", "?"}, {"b.jpg", "?"}}), "holds no model");
        row("deep.gz", gzipOf(gzipOf(gzipOf("x"))), "more than two layers of archives");
        row("model.ort", Bytes("\x14\0\0\0ORTM", 8), ".ort model, a format that is not supported");
        row("weights.h5", "\x89HDF\r\n\x1a\n", "Keras");
        row("net.keras", zipOf({{"config.json", "{}"}, {"model.weights.h5", "?"}}), "Keras");
        row("ir.xml", "<?xml version=\"1.0\"?>\n<net name=\"m\" version=\"11\">", "OpenVINO");
        row("m.mlmodel", field(1, 4) + field(2, field(1, "x")) + field(500, "y"), "Core ML");
        row("saved_model.pb", field(1, 1) + field(2, field(1, "x")), "TensorFlow");
        row("yolo.cfg", "# Darknet\n[net]\nbatch=1\n", "a Darknet model, a format that is not supported; convert it");
        row("deploy", "name: \"net\"\nlayer {\n  top: \"data\"\n}\n", "a Caffe model");
        row("m.engine", "ftrt....", "TensorRT");
    }

    void theCauseIsNamed() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        VERIFY_CONTAINS(problemWith(bytes.toStdString(), "odd/" + name.toStdString()), cause);
    }

    void aDamagedFileIsNeverTakenForWhole_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("isZeroed");
        for (const char* name :
             {"repeat_legacy.onnx", "derived_dims.pt2", "training_legacy.bin", "transformer_bounded.pte", "text.tflite",
              "blocks.gguf", "aten_rules/model.py", "aten_rules/weight_meta.py", "paddle_pir/inference.json"}) {
            QTest::addRow("%s, cut", name) << name << false;
            if (!QString(name).endsWith(".gguf"))
                QTest::addRow("%s, zeroed", name) << name << true; // zeros are fine weights
        }
    }

    void aDamagedFileIsNeverTakenForWhole() {
        QFETCH(QString, name);
        QFETCH(bool, isZeroed);
        const std::filesystem::path relative = name.toStdString();
        if (relative.has_parent_path())
            std::filesystem::copy(
                sourcePath("tests/data") / relative.parent_path(),
                scratchPath("hurt/" + relative.parent_path().string()),
                std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
        const Bytes whole = fixture(relative.string());
        const Bytes half = whole.substr(0, whole.size() / 2);
        const QString said = errorOf([&] {
            throw Error(joined(
                damageOf(
                    Opened(save(half + Bytes(isZeroed ? half.size() : 0, '\0'), "hurt/" + relative.string())).model()),
                " "));
        });
        QVERIFY2(said.contains(QRegularExpression(R"(byte \d|line \d|\.py:\d)")), qPrintable(said));
    }

    void aBombIsRefused() {
        const Bytes megabyte = gzipOf(Bytes(1U << 20U, '\0'));
        Bytes bomb;
        for (int i = 0; i < 300; ++i) bomb += megabyte;
        VERIFY_CONTAINS(problemWith(bomb, "bomb.gz"), "more than 256 MiB");
    }

    void countsPastTheirLimitsAreRefused() {
        Bytes inputs;
        for (int i = 0; i <= 10'000; ++i) inputs += input("x" + std::to_string(i), "?");
        VERIFY_CONTAINS(problemWith(model(inputs), "symbols.onnx"), "more than 10,000");
        Bytes brackets = R"({"schema": "shapescope.graph", "x": )";
        brackets.append(16'000'001, '[');
        VERIFY_CONTAINS(problemWith(brackets, "values.json"), "more than 16,000,000 values");
    }

    void aFileThatShrinksUnderItsMappingReadsAsZeros() {
        const std::filesystem::path path = save("", "shrinking");
        std::filesystem::resize_file(path, 40U << 20U);
        const InputFile file(path);
        QCOMPARE(errorOf([&] { file.throwIfCut(); }), "no error");
        std::filesystem::resize_file(path, 10);
        QCOMPARE(file.bytes()[30U << 20U], '\0');
        VERIFY_CONTAINS(errorOf([&] { file.throwIfCut(); }), "cut short while it was being read");
    }

    void theLargestSizesNeitherOverflowNorAllocate() {
        const std::string most = std::to_string(kMaxInt);
        const Opened opened =
            openGraph(input("x", most + "," + most) + node("Concat", {"x", "x"}, {"c"}, attribute("axis", 1)) +
                      node("MatMul", {"x", "x"}, {"m"}) + node("Flatten", {"c"}, {"y"}, attribute("axis", Int{0})) +
                      output("y") + output("m"));
        QCOMPARE(opened.type("y"), "f32 [1, ?]");
        QVERIFY(!opened.document->cost().macs(opened.binding) &&
                !opened.document->cost().peakActivationBytes(opened.binding));
    }

    void textAsPeopleSaveItGivesTheSameGraph() {
        for (const char* name : {"aten_rules", "paddle_sample", "paddle_pir"}) {
            for (const auto& entry : std::filesystem::directory_iterator(sourcePath("tests/data") / name)) {
                QByteArray bytes = QByteArray::fromStdString(contentsOf(entry.path()));
                if (entry.path().extension() == ".py") bytes.replace("    ", "\t").append("# The end.\n");
                if (entry.path().extension() == ".json") bytes.replace(",\"", ",\n\t\"").prepend("// Saved by hand.\n");
                if (entry.path().extension() != ".pdiparams") bytes.replace("\n", "\r\n").prepend("\xef\xbb\xbf");
                save(bytes.toStdString(), std::string(name) + "/" + entry.path().filename().string());
            }
            QVERIFY2(Opened(scratchPath(name)).json() == Opened(sourcePath("tests/data") / name).json(), name);
        }
    }
};

const bool kDamageAdded = addSuite<DamageTest>("damage");

} // namespace shapescope::test

#include "damage_test.moc"
