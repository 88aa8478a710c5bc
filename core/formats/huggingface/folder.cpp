#include "core/formats/huggingface/folder.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/huggingface/configuration.h"
#include "core/model/builder.h"

namespace shapescope::huggingface {
namespace {

namespace fs = std::filesystem;

constexpr Int kMostSettingsBytes = Int{16} << 20;

bool isPresent(const fs::path& file) {
    std::error_code missing;
    return fs::is_regular_file(file, missing);
}

/// Null if there is no such file.
Json settingsIn(const fs::path& file, Model& model) {
    if (!isPresent(file)) return {};
    model.companions.push_back(file);
    try {
        const std::string text = readPart(file, 0, kMostSettingsBytes + 1);
        if (std::ssize(text) > kMostSettingsBytes) throw Error("it has more than 16 MiB");
        return parsePythonJson(text);
    } catch (const Error& error) {
        model.readerNotices.push_back({Severity::Note, RuleId::Configuration,
                                       fmt::format("{} is left out: {}.", file.filename().string(), error.what())});
        return {};
    }
}

void addTokenizer(LanguageModel& language, const fs::path& folder, Model& model) {
    const Json settings = settingsIn(folder / "tokenizer_config.json", model);
    language.tokenizer = textIn(settings, "tokenizer_class");
    language.chatTemplate = readPart(folder / "chat_template.jinja", 0, kMostSettingsBytes);
    if (!language.chatTemplate.empty()) return;
    const Json& templates = settingOf(settings, "chat_template");
    const bool areSeveral = templates.is_array() && !templates.empty();
    language.chatTemplate = areSeveral ? textIn(templates.front(), "template") : textIn(settings, "chat_template");
}

std::string adapterText(const Json& settings) {
    std::string text = textIn(settings, "peft_type");
    if (const Json& rank = settingOf(settings, "r"); rank.is_number()) text += " of rank " + rank.dump();
    std::vector<std::string> modules;
    for (const Json& name : settingOf(settings, "target_modules")) modules.push_back(displayText(name));
    if (!modules.empty()) text += " on " + listed(modules);
    const std::string base = textIn(settings, "base_model_name_or_path");
    return base.empty() ? text : text + ", for " + base;
}

} // namespace

bool mayBeConfiguration(std::string_view head) {
    const auto hasKey = [&](std::string_view key) { return head.find(key) != std::string_view::npos; };
    return startsLikeJson(head) && (hasKey(R"("model_type")") || hasKey(R"("architectures")"));
}

fs::path weightsBeside(std::string_view head, const fs::path& path) {
    const bool isAdapter = path.filename() == "adapter_config.json";
    if (!isAdapter && (path.filename() != "config.json" || !mayBeConfiguration(head))) return {};
    const std::string stem = isAdapter ? "adapter_model" : "model";
    for (const std::string& name : {stem + ".safetensors.index.json", stem + ".safetensors",
                                    std::string(isAdapter ? "adapter_model.bin" : "pytorch_model.bin.index.json"),
                                    std::string(isAdapter ? "" : "pytorch_model.bin")}) {
        if (isPresent(path.parent_path() / name)) return path.parent_path() / name;
    }
    return {};
}

Model read(const InputFile& file, const Progress& /*progress*/) {
    if (std::ssize(file.bytes()) > kMostSettingsBytes) throw Error("a configuration may have at most 16 MiB");
    std::optional<LanguageModel> language = languageOf(parsePythonJson(file.bytes()));
    if (!language) throw Error("it is a Hugging Face configuration, but not of a language model; open the weights");
    language->source = file.path().filename().string();
    ModelBuilder builder("huggingface");
    builder.addGraph("weights", GraphKind::Main);
    addTokenizer(*language, file.path().parent_path(), builder.model());
    builder.model().describeLanguage(std::move(*language));
    return builder.finish();
}

void annotate(Model& weights, const fs::path& file) {
    const std::string name = file.filename().string();
    const bool isAdapter = name.starts_with("adapter_model");
    const bool isWhole = name.starts_with("model") || name.starts_with("pytorch_model") ||
                         name.starts_with("consolidated") || name.starts_with("gptq_model");
    if (!isAdapter && !isWhole) return;
    const fs::path folder = file.parent_path();
    std::optional<LanguageModel> language = languageOf(settingsIn(folder / "config.json", weights));
    if (const Json adapter = isAdapter ? settingsIn(folder / "adapter_config.json", weights) : Json();
        adapter.is_object()) {
        if (!language) language = LanguageModel{"Adapter", "adapter_config.json"};
        language->adapter = adapterText(adapter);
    }
    if (!language) return;
    addTokenizer(*language, folder, weights);
    weights.describeLanguage(std::move(*language));
}

} // namespace shapescope::huggingface
