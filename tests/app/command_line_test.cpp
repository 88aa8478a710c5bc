#include <sys/stat.h>
#include <QImage>
#include <QProcess>
#include <QXmlStreamReader>
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class CommandLineTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        QString out;
        QString error;
    };

    static Outcome run(const QStringList& arguments) {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
        QProcess process;
        process.setProcessEnvironment(environment);
        process.start(SHAPESCOPE_PROGRAM, arguments);
        process.waitForFinished(120000);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
                process.readAllStandardError()};
    }
    static QString text(const std::filesystem::path& path) { return QString::fromStdString(path.string()); }
    static QString resnet() { return text(sourcePath("tests/data/resnet18_no_weights.onnx")); }

private Q_SLOTS:
    void checkPrintsSarifAndKeepsItsStatus() {
        const QStringList check{"check", text(sourcePath("resources/examples/frozen_batch")), "--sarif"};
        const Outcome outcome = run(check + QStringList{"--fail-on", "warning"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(nlohmann::json::parse(outcome.out.toStdString())["version"].get<std::string>(), "2.1.0");
        QCOMPARE(run(check + QStringList{"--json"}).status, 2);
    }

    void exportTakesAViewAndMakesASlide() {
        const QString view = text(sourcePath("tests/stored/view.v1.shapeview"));
        const QString slide = text(scratchPath("slide.svg"));
        const QString decoder = text(sourcePath("resources/examples/decoder.onnx"));
        QCOMPARE(run({"export", decoder, "-o", slide, "--slide", "--view", view}).error, "");
        VERIFY_CONTAINS(contentsOf(scratchPath("slide.svg")).c_str(), "seq = 16");
        VERIFY_CONTAINS(run({"export", resnet(), "-o", slide, "--view", view}).error, "whose graph differs");
        VERIFY_CONTAINS(run({"export", decoder, "-o", slide, "--view", decoder}).error, "this view is damaged");
        VERIFY_CONTAINS(run({"export", decoder, "-o", "-", "--slide"}).error, "--slide is for");
    }

    void tablePrintsCsvAndJsonLines() {
        const QString path = text(sourcePath("tests/data/cnn_qdq.onnx"));
        const QStringList lines = run({"table", path, "--of", "nodes", "--json", "--data",
                                       text(sourcePath("tests/measurements/cnn_qdq_layers.json"))})
                                      .out.trimmed()
                                      .split('\n');
        const auto row = [&](const char* name) {
            return nlohmann::json::parse(lines.filter(QString(R"({"name": "%1")").arg(name)).at(0).toStdString());
        };
        QCOMPARE(
            row("/head/Gemm")["op"].dump() + row("/head/Gemm")["graph"].dump() + row("/head/Gemm")["time_us"].dump(),
            R"("Gemm""main_graph"150)");
        QVERIFY(row("/Pad")["time_us"].is_null());
        QCOMPARE(row("__myl_CasMul_myl3_1")["time_us"].get<Int>(), 100);
        for (const char* kind : {"tensors", "operators", "blocks", "weights"}) {
            const Outcome outcome = run({"table", path, "--of", kind});
            QVERIFY(outcome.status == 0 && outcome.out.count("\r\n") > 1);
        }
        VERIFY_CONTAINS(run({"table", resnet(), "--of", "weights"}).out,
                        "fc.weight,float32,\"[1000, 512]\",512000,2048000");
    }

    void fitAndInfoGiveALanguageModelsCache() {
        const QString path = text(sourcePath("tests/data/config.json"));
        const QStringList sizes{path, "--json", "--set", "batch=2", "--set", "context=100"};
        const Outcome info = run(QStringList{"info", "--cache-dtype", "float16"} + sizes);
        QCOMPARE(nlohmann::json::parse(info.out.toStdString())["kv_cache_bytes"].get<Int>(), 200 * 64);
        const Outcome tight = run(QStringList{"fit", "--budget", "32 KiB"} + sizes);
        QCOMPARE(tight.status, 1);
        QCOMPARE(nlohmann::json::parse(tight.out.toStdString())["largest"][1]["size"].get<Int>(), 52);
        QCOMPARE(run(QStringList{"fit", "--budget", "1 MB"} + sizes).status, 0);
        QCOMPARE(run(QStringList{"fit", "--budget", "some"} + sizes).status, 2);
        QCOMPARE(run({"export", path, "-o", text(scratchPath("layers.svg"))}).status, 0);
        VERIFY_CONTAINS(contentsOf(scratchPath("layers.svg")).c_str(), "Grouped attention");
    }

    void checkHoldsAModelAgainstATarget() {
        QCOMPARE(run({"check", resnet(), "--target", "tensorrt"}).status, 0);
        const Outcome few =
            run({"check", resnet(), "--json", "--target", text(save("Conv Relu Add Identity", "few.txt"))});
        QCOMPARE(few.status, 1);
        QCOMPARE(nlohmann::json::parse(few.out.toStdString())["target"]["fallback_pieces"].get<Int>(), 2);
    }

    void saveSaysWhatItChangedOrWhyNot() {
        const QString path = text(save(model(input("x", "1,4,2") + ints("to", {1, 8}) +
                                             node("Reshape", {"x", "to"}, {"y"}, named("flatten")) + output("y"))));
        const QString copy = text(scratchPath("dynamic.onnx"));
        const Outcome unnamed = run({"save", path, "-o", copy, "--free", "batch"});
        QCOMPARE(unnamed.status, 2);
        VERIFY_CONTAINS(unnamed.error, "no input has a dimension");
        QVERIFY(!QFile::exists(copy));
        const Outcome freed =
            run({"save", path, "-o", copy, "--input", "x=[batch,4,2]", "--free", "batch", "--rename", "y=flat"});
        QCOMPARE(freed.status, 0);
        VERIFY_CONTAINS(freed.out, "flatten: its shape [1, 8] becomes [batch, 8].");
        QCOMPARE(Opened(copy.toStdString()).type("flat"), "f32 [batch, 8]");
    }

    void aVeryTallSvgHasOnlySmallCoordinates() {
        constexpr int kNodes = 3000;
        Bytes graph = input("v0", "n") + output("v" + std::to_string(kNodes));
        for (int i = 0; i < kNodes; ++i)
            graph += node("Relu", {"v" + std::to_string(i)}, {"v" + std::to_string(i + 1)});
        const QString picture = text(scratchPath("tall.svg"));
        QCOMPARE(run({"export", text(save(model(graph))), "-o", picture, "--expand", "all"}).status, 0);
        QXmlStreamReader svg(QByteArray::fromStdString(contentsOf(picture.toStdString())));
        double height = 0;
        double farthestText = 0;
        while (!svg.atEnd()) {
            if (svg.readNext() != QXmlStreamReader::StartElement) continue;
            const QXmlStreamAttributes attributes = svg.attributes();
            if (svg.name() == u"svg") height = attributes.value("viewBox").toString().section(' ', 3).toDouble();
            if (svg.name() == u"text")
                farthestText = std::max(farthestText, std::abs(attributes.value("y").toDouble()));
        }
        QVERIFY(height > 150000);
        QVERIFY(farthestText < 100000); // where six digits still leave a decimal
    }

    void aNameThatIsNotUtf8OpensAndIsNeverChanged() {
        const std::filesystem::path folder = scratchPath("latin");
        std::filesystem::create_directories(folder);
        std::filesystem::copy_file(resnet().toStdString(), folder / "caf\xe9.onnx");
        // Only a shell can pass such bytes on; QProcess takes text.
        const auto status = [&](const QString& words) {
            const QString script = R"sh(cd "$1" && name=$(printf 'caf\351') && "$0" )sh" + words + " >/dev/null 2>&1";
            return QProcess::execute("sh", {"-c", script, SHAPESCOPE_PROGRAM, text(folder)});
        };
        QCOMPARE(status("info $name.onnx"), 0);
        QCOMPARE(status("export $name.onnx -o $name.json"), 2);
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
        QCOMPARE(status("--screenshot window.png $name.onnx"), 0);
    }

    void anExportLeavesAFifoAlone() {
        const std::filesystem::path fifo = scratchPath("pipe.json");
        QCOMPARE(mkfifo(fifo.c_str(), S_IRUSR | S_IWUSR), 0);
        VERIFY_CONTAINS(run({"export", resnet(), "-o", text(fifo)}).error, "not a regular file");
        QVERIFY(std::filesystem::is_fifo(fifo));
    }

    void anInterruptionLeavesNothingUnpacked() {
        const std::filesystem::path packed = save(gzipOf(contentsOf(resnet().toStdString())), "stop/model.onnx.gz");
        const std::filesystem::path temporary = scratchPath("stop/tmp");
        std::filesystem::create_directory(temporary);
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("TMPDIR", text(temporary));
        QProcess window;
        window.setProcessEnvironment(environment);
        window.setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); }); // a background job ignores it
        window.start(SHAPESCOPE_PROGRAM, {text(packed)});
        QTRY_VERIFY_WITH_TIMEOUT(!std::filesystem::is_empty(temporary), 60000);
        QCOMPARE(kill(static_cast<pid_t>(window.processId()), SIGINT), 0);
        QVERIFY(window.waitForFinished(60000));
        QVERIFY(std::filesystem::is_empty(temporary));
    }

    void aNameCannotTurnTheTextAroundItOrBreakAPicture() {
        const std::string name = (QString("a") + QChar(0x202e) + QChar(0xfffe) + "名").toStdString();
        const QString path = text(save(model(input(name, "n") + node("Relu", {name}, {"y"}) + output("y"))));
        VERIFY_CONTAINS(run({"info", path}).out, R"(a\u202e\ufffe名)");
        QCOMPARE(run({"export", path, "-o", text(scratchPath("odd.svg"))}).status, 0);
        QXmlStreamReader svg(QByteArray::fromStdString(contentsOf(scratchPath("odd.svg"))));
        while (!svg.atEnd()) svg.readNext();
        QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    }

    void helpAndVersion() {
        VERIFY_CONTAINS(run({"--help"}).out, "--screenshot");
        QCOMPARE(run({"--version"}).out, "shapescope " SHAPESCOPE_VERSION "\n");
    }

    void infoPrintsForPeopleAndForScripts() {
        const Outcome plain = run({"info", resnet(), "--set", "batch=2"});
        QCOMPARE(plain.status, 0);
        VERIFY_CONTAINS(plain.out, "f32 [batch, 1000] = [2, 1000]");
        VERIFY_CONTAINS(plain.out, "External data is missing");
        const auto summary = nlohmann::json::parse(
            run({"info", "--input", "image=[1,3,224,224]", resnet(), "--json"}).out.toStdString());
        QCOMPARE(summary["format"].dump() + summary["nodes"].dump(), "\"onnx\"49");
        QCOMPARE(summary["weight_bytes"].get<Int>(), 4 * summary["parameters"].get<Int>());
        QCOMPARE(summary["macs"].get<Int>(), 1814073344);
        QVERIFY(nlohmann::json::parse(run({"info", resnet(), "--json"}).out.toStdString())["peak_activation_bytes"]
                    .is_null());
    }

    void checkFitsAProjectsRules() {
        const QString frozen = text(sourcePath("resources/examples/frozen_batch"));
        const auto status = [&](const QStringList& flags) { return run(QStringList{"check", frozen} + flags).status; };
        QCOMPARE(status({}), 0);
        QCOMPARE(status({"--set", "batch=2"}), 1);
        QCOMPARE(status({"--fail-on", "warning"}), 1);
        QCOMPARE(status({"--fail-on", "warning", "--ignore", "frozen-dim"}), 0);
        QCOMPARE(status({"--require-dynamic", "batch"}), 1);
        QCOMPARE(status({"--require-dynamic", "side"}), 0);
        QCOMPARE(status({"--ignore", "frozen"}), 2);
        const auto finding = nlohmann::json::parse(run({"check", "--json", frozen}).out.toStdString())["findings"][0];
        QCOMPARE(
            finding["rule"].dump() + finding["severity"].dump() + finding["symbol"].dump() + finding["nodes"][0].dump(),
            R"("frozen-dim""warning""batch""features")");
    }

    void whyPrintsTheChain() {
        const QString decoder = text(sourcePath("resources/examples/decoder.onnx"));
        const auto steps = nlohmann::json::parse(
            run({"why", decoder, "present.0.key", "--axis", "2", "--json"}).out.toStdString())["steps"];
        QCOMPARE(steps.front()["dim"].dump() + steps.back()["value"].dump() + steps.back()["axis"].dump(),
                 R"("past + seq""input_ids"1)");
        VERIFY_CONTAINS(run({"why", decoder, "logits"}).out, "input_ids: axis 0 of the input");
        QCOMPARE(run({"why", decoder, "nothing"}).status, 2);
    }

    void diffSaysWhetherTheyAreTheSame() {
        const auto with = [](const char* op) {
            return text(save(model(input("x", "n") + node(op, {"x"}, {"y"}, named(op)) + output("y")),
                             op + std::string(".onnx")));
        };
        QCOMPARE(run({"diff", with("Relu"), with("Relu")}).status, 0);
        const Outcome outcome = run({"diff", "--json", with("Relu"), with("Tanh")});
        QCOMPARE(outcome.status, 1);
        const auto report = nlohmann::json::parse(outcome.out.toStdString());
        QCOMPARE(report["matched"].dump() + report["added"].dump() + report["changed"].dump(),
                 R"([["Relu","Tanh"]][][{"a":"Relu","b":"Tanh","what":["operator Relu became Tanh"]}])");
        VERIFY_CONTAINS(run({"diff", with("Relu"), "gone.onnx"}).error, "gone.onnx: No such file");
    }

    void scanPrintsRowsAndKnowsWhatIsNew() {
        const QString folder = text(sourcePath("resources/examples"));
        const QStringList lines = run({"scan", folder, "--json"}).out.split('\n', Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 5);
        const auto row = nlohmann::json::parse(lines[2].toStdString());
        QCOMPARE(row["format"].dump() + row["nodes"].dump() + row["error"].dump(), R"("graphnet-torch"42null)");
        QCOMPARE(run({"scan", folder, "--json"}).out, lines.join('\n') + '\n');
        VERIFY_CONTAINS(run({"scan", folder, "--like", resnet()}).out, "is new.");
        VERIFY_CONTAINS(run({"scan", folder, "--like", text(sourcePath("tests/data/control_flow.v1.json"))}).out,
                        "is not new: it has the structure of control_flow.onnx");
    }

    void aFileThatIsCutShortSaysSoEverywhere() {
        std::filesystem::copy(sourcePath("resources/examples/frozen_batch"), scratchPath("cut_sample"));
        const std::string code = contentsOf(scratchPath("cut_sample/model.py"));
        const QString path = text(save(code.substr(0, code.find("        features =")), "cut_sample/model.py"));
        const Outcome outcome = run({"export", path, "-o", text(scratchPath("cut.svg"))});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.error, "warning: model.py:114");
        VERIFY_CONTAINS(contentsOf(scratchPath("cut.svg")).c_str(), "could not be read");
    }

    void sizesThatCannotRunStillExport() {
        const Outcome outcome = run({"export", resnet(), "-o", "-", "--input", "image=1x4x224x224"});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.out, "cannot-run");
    }

    void picturesObeyTheirFlags() {
        const auto svg = [](const QStringList& flags) {
            run(QStringList{"export", resnet(), "-o", text(scratchPath("flags.svg"))} + flags);
            return QString::fromStdString(contentsOf(scratchPath("flags.svg")));
        };
        QCOMPARE(svg({}).count(">Conv<"), 20);
        QCOMPARE(svg({"--expand", "0"}).count(">Conv<"), 1);
        QCOMPARE(svg({"--scope", "layer2/layer2.0"}).count(">Conv<"), 3);
        QVERIFY(svg({"--color", "dynamism"}).contains(">unbounded<"));
        const auto hottest = [&](const char* sizes) {
            return svg({"--color", "memory", "--input", sizes}).count("fill=\"#b3202c\"");
        };
        QVERIFY(hottest("image=256x3x224x224") > hottest("image=1x3x224x224"));
    }

    void theScreenshotIsOfTheWholeWindow() {
        const QString path = text(scratchPath("window.png"));
        for (const bool dark : {false, true}) {
            QCOMPARE(run({"--screenshot", path, resnet(), "--theme", dark ? "dark" : "light"}).error, "");
            const QImage picture(path);
            QCOMPARE(picture.size(), QSize(1600, 1000));
            QCOMPARE(picture.pixelColor(800, 5).lightness() < 128, dark);
        }
        QCOMPARE(run({"--screenshot", path, "--size", "1280x720", resnet()}).error, "");
        QCOMPARE(QImage(path).size(), QSize(1280, 720));
        VERIFY_CONTAINS(run({"--screenshot", path, resnet(), "--size", "1280x9"}).error, "--size");
    }

    void aHugePictureIsScaledAndSaysSo() {
        Bytes chain = input("v0", "n");
        for (int i = 0; i < 900; ++i) chain += node("Relu", {"v" + std::to_string(i)}, {"v" + std::to_string(i + 1)});
        const Outcome outcome =
            run({"export", text(save(model(chain))), "-o", text(scratchPath("long.png")), "--expand", "all"});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.error, "too large for PNG, so it is scaled");
        QVERIFY(std::abs(QImage(text(scratchPath("long.png"))).height() - 32000) <= 1);
    }

    void problemsAreOneLineAndStatusTwo_data() {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        const QString bad = text(save("no model", "bad\x1b.onnx"));
        const QString kept = text(scratchPath("kept.png"));
        const auto row = [](const QStringList& arguments, const char* cause) {
            QTest::newRow(cause) << arguments << cause;
        };
        row({"info", bad}, "bad\\x1b.onnx: not a model in any format");
        row({"--screenshot", kept, bad}, ".onnx: not a model in any format");
        row({"export", "absent.onnx", "-o", kept}, "absent.onnx: No such file");
        row({"export", resnet(), "-o", kept, "--scope", "layer9"}, "the blocks are: model/layer1");
        row({"export", resnet(), "-o", kept, "--graph", "other"}, "the graphs are: main_graph");
        row({"export", resnet(), "-o", kept, "--set", "n=1"}, "the symbols are: batch, height, width");
        row({"export", resnet(), "-o", "out.gif"}, "must end in .csv, .json");
        row({"export", resnet(), "-o", kept + "/inside.svg"}, "cannot write");
        row({"export", resnet()}, "--output is required");
        row({"--expand", "some", resnet()}, "all or a number");
        row({resnet()}, "no display");
    }
    void problemsAreOneLineAndStatusTwo() {
        QFETCH(QStringList, arguments);
        QFETCH(QString, cause);
        save("precious", "kept.png");
        const Outcome outcome = run(arguments);
        QCOMPARE(outcome.status, 2);
        VERIFY_CONTAINS(outcome.error, cause);
        QCOMPARE(outcome.error.count('\n'), 1);
        QCOMPARE(contentsOf(scratchPath("kept.png")), "precious");
    }

    void theModelIsNeverOverwritten() {
        const std::string graph = run({"export", resnet(), "-o", "-"}).out.toStdString();
        const QString path = text(save(graph, "graph.json"));
        VERIFY_CONTAINS(run({"export", path, "-o", path, "--set", "batch=2"}).error, "overwrite the model");
        QVERIFY(contentsOf(scratchPath("graph.json")) == graph);
    }
};

const bool kCommandLineTestAdded = addSuite<CommandLineTest>("command_line");

} // namespace shapescope::test

#include "command_line_test.moc"
