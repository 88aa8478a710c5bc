#include "core/document/sarif.h"

#include <QUrl>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/findings/source_line.h"
#include "core/formats/wrapped.h"
#include "core/io/input_file.h"

namespace shapescope {
namespace {

using Sarif = nlohmann::ordered_json;

/// In a message, braces mark a placeholder and "[words](target)" is a link.
Sarif sarifMessage(std::string_view text) {
    QString plain = QString::fromStdString(printable(text));
    plain.replace("{", "{{").replace("}", "}}").replace("](", "] (");
    return {{"text", plain.toStdString()}};
}

class SarifWriter {
public:
    SarifWriter(const Document& document, const std::filesystem::path& root)
        : model_(document.model()),
          root_(std::filesystem::absolute(root).lexically_normal()),
          file_(std::filesystem::absolute(pathOnDisk(document.file())).lexically_normal()) {}

    Sarif result(const Finding& finding) const {
        std::vector<NodeId> nodes = finding.nodes;
        for (const FrozenPlace& place : finding.places) nodes.push_back(place.node);
        const auto withSource = std::ranges::find_if(nodes, [&](NodeId node) { return !inSource(node).is_null(); });
        const NodeId first = nodes.empty() ? NodeId() : nodes.front();

        std::vector<std::string> sentences{finding.message};
        if (!finding.obstacle.empty()) sentences.push_back(finding.obstacle);
        if (!finding.advice.empty()) sentences.push_back(finding.advice);
        if (const std::string line = first && withSource == nodes.end() ? sourceLineOf(model_, first) : "";
            !line.empty())
            sentences.push_back("It comes from " + line);

        Sarif record{{"ruleId", finding.rule.name()},
                     {"level", severityName(finding.severity)},
                     {"message", sarifMessage(joined(sentences, " "))},
                     {"locations", Sarif::array({location(withSource == nodes.end() ? first : *withSource)})}};
        for (std::size_t id = 0; const FrozenPlace& place : finding.places) {
            Sarif related = location(place.node);
            related["id"] = ++id;
            related["message"] = sarifMessage(place.change);
            record["relatedLocations"].push_back(std::move(related));
        }
        return record;
    }

private:
    /// Empty for a file that is not below the root.
    std::filesystem::path fromRoot(const std::filesystem::path& file) const {
        const std::filesystem::path relative = file.lexically_normal().lexically_relative(root_);
        return relative.empty() || *relative.begin() == ".." ? std::filesystem::path() : relative;
    }

    /// A model is often exported in another checkout than the one that it is checked in. So the longest end of the
    /// recorded path that is a file here counts, if the file has the recorded code on that line.
    std::filesystem::path findSource(const SourceLine& line) const {
        std::string name(line.file());
        std::ranges::replace(name, '\\', '/');
        std::error_code absent;
        const std::filesystem::path folder = std::filesystem::is_directory(file_, absent) ? file_ : file_.parent_path();
        const auto isBelowRoot = [&](const std::filesystem::path& file) {
            return !fromRoot(file).empty() && std::filesystem::is_regular_file(file, absent);
        };
        if (isBelowRoot(folder / name)) return folder / name;
        for (std::size_t start = 0; start < name.size();) {
            std::filesystem::path file = root_ / name.substr(start);
            if (isBelowRoot(file) && hasLine(file, line)) return file;
            start = std::min(name.find('/', start), name.size()) + 1;
        }
        return {};
    }

    static bool hasLine(const std::filesystem::path& file, const SourceLine& line) {
        constexpr Int kLargestSource = Int{4} << 20;
        const std::string text = readPart(file, 0, kLargestSource);
        const std::vector<std::string_view> lines = split(text, '\n');
        const auto index = static_cast<std::size_t>(line.number().value_or(1) - 1);
        return index < lines.size() && trimmed(lines[index]) == trimmed(line.code);
    }

    Sarif physical(const std::filesystem::path& file, Int line) const {
        const std::filesystem::path relative = fromRoot(file);
        const QByteArray uri = relative.empty()
                                   ? QUrl::fromLocalFile(QString::fromStdString(file.generic_string())).toEncoded()
                                   : QByteArray::fromStdString(relative.generic_string()).toPercentEncoding("/");
        return {{"artifactLocation", {{"uri", uri.toStdString()}}}, {"region", {{"startLine", line}}}};
    }

    /// Null unless the node's line of source is in the repository.
    Sarif inSource(NodeId node) const {
        constexpr std::size_t kLongestPath = 4096;
        const std::optional<SourceLine> line = findSourceLine(model_, node);
        if (!line || !line->number() || line->location.size() > kLongestPath) return {};
        const std::filesystem::path file = findSource(*line);
        return file.empty() ? Sarif() : physical(file, *line->number());
    }

    Sarif location(NodeId node) const {
        const Sarif source = node ? inSource(node) : Sarif();
        Sarif record{{"physicalLocation", source.is_null() ? physical(file_, 1) : source}};
        if (node) record["logicalLocations"].push_back({{"name", model_.nodes[node].name}});
        return record;
    }

    const Model& model_;
    std::filesystem::path root_;
    std::filesystem::path file_;
};

Sarif sarifRules(const Findings& findings) {
    Sarif rules = Sarif::array();
    std::set<std::string_view> listed;
    for (const Finding& finding : findings) {
        if (!listed.insert(finding.rule.name()).second) continue;
        Sarif rule{{"id", finding.rule.name()}, {"shortDescription", sarifMessage(finding.rule.name())}};
        if (const std::string_view advice = usualAdvice(finding.rule.id()); !advice.empty())
            rule["help"] = sarifMessage(advice);
        rules.push_back(std::move(rule));
    }
    return rules;
}

} // namespace

std::string findingsSarif(const Document& document, const Findings& findings, const std::filesystem::path& root) {
    const SarifWriter writer(document, root);
    Sarif results = Sarif::array();
    for (const Finding& finding : findings) results.push_back(writer.result(finding));
    const Sarif driver{{"name", "Shapescope"}, {"version", kVersion}, {"rules", sarifRules(findings)}};
    const Sarif run{{"tool", {{"driver", driver}}}, {"results", std::move(results)}};
    const Sarif log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Sarif::array({run})}};
    return log.dump(2, ' ', false, Sarif::error_handler_t::replace) + '\n';
}

} // namespace shapescope
