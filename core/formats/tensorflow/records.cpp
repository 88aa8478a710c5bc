#include "core/formats/tensorflow/records.h"

#include <algorithm>

#include "core/io/protobuf.h"

namespace shapescope::tensorflow {
namespace {

std::pair<std::string_view, std::string_view> mapEntry(std::string_view bytes) {
    std::pair<std::string_view, std::string_view> entry;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) entry.first = message.bytes();
        if (message.field() == 2) entry.second = message.bytes();
    }
    return entry;
}

FunctionRecord::Parameter parseParameter(std::string_view bytes) {
    FunctionRecord::Parameter parameter;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) parameter.name = message.bytes();
        if (message.field() == 3) parameter.dtype = message.integer();
    }
    return parameter;
}

FunctionRecord parseFunction(std::string_view bytes) {
    FunctionRecord function;
    std::map<std::string_view, std::string_view> returned;
    for (Message message(bytes); message.next();) {
        if (message.field() == 3) function.nodes.push_back(parseNode(message.bytes()));
        if (message.field() == 4) returned.insert(mapEntry(message.bytes()));
        for (Message signature(message.field() == 1 ? message.bytes() : ""); signature.next();) {
            if (signature.field() == 1) function.name = signature.bytes();
            if (signature.field() == 2) function.inputs.push_back(parseParameter(signature.bytes()));
            if (signature.field() == 3) function.outputs.push_back(parseParameter(signature.bytes()).name);
        }
    }
    for (std::string_view& output : function.outputs) {
        if (const auto found = returned.find(output); found != returned.end()) output = found->second;
    }
    return function;
}

void addGraphDef(std::string_view bytes, ProgramRecord& program) {
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) program.nodes.push_back(parseNode(message.bytes()));
        for (Message library(message.field() == 2 ? message.bytes() : ""); library.next();) {
            if (library.field() != 1) continue;
            FunctionRecord function = parseFunction(library.bytes());
            const std::string_view name = function.name;
            program.functions.try_emplace(name, std::move(function));
        }
        for (Message versions(message.field() == 4 ? message.bytes() : ""); versions.next();) {
            if (versions.field() == 1) program.producer = versions.integer();
        }
    }
}

/// A sparse or a composite tensor gives an end for each of its parts.
void addEnds(std::string_view key, std::string_view info, std::vector<SignatureRecord::End>& ends,
             bool mayNest = true) {
    SignatureRecord::End end{key, {}, 0, {}};
    for (Message message(info); message.next();) {
        if (message.field() == 1) end.tensor = message.bytes();
        if (message.field() == 2) end.dtype = message.integer();
        if (message.field() == 3) end.shape = message.bytes();
        for (Message sparse(message.field() == 4 ? message.bytes() : ""); sparse.next();)
            ends.push_back({{}, sparse.bytes(), 0, {}});
        for (Message composite(message.field() == 5 && mayNest ? message.bytes() : ""); composite.next();) {
            if (composite.field() == 2) addEnds({}, composite.bytes(), ends, false);
        }
    }
    if (!end.tensor.empty()) ends.push_back(end);
}

SignatureRecord parseSignature(std::string_view entry) {
    const auto [name, bytes] = mapEntry(entry);
    SignatureRecord signature{name, {}, {}};
    for (Message message(bytes); message.next();) {
        if (message.field() != 1 && message.field() != 2) continue;
        const auto [key, info] = mapEntry(message.bytes());
        addEnds(key, info, message.field() == 1 ? signature.inputs : signature.outputs);
    }
    // A map is written in any order.
    std::ranges::stable_sort(signature.inputs, {}, &SignatureRecord::End::key);
    std::ranges::stable_sort(signature.outputs, {}, &SignatureRecord::End::key);
    return signature;
}

ProgramRecord parseMetaGraph(std::string_view bytes) {
    ProgramRecord program;
    for (Message message(bytes); message.next();) {
        for (Message info(message.field() == 1 ? message.bytes() : ""); info.next();) {
            if (info.field() == 4) program.tags.push_back(info.bytes());
            if (info.field() == 5) program.release = info.bytes();
        }
        if (message.field() == 2) addGraphDef(message.bytes(), program);
        if (message.field() == 5) program.signatures.push_back(parseSignature(message.bytes()));
    }
    std::erase_if(program.signatures,
                  [](const SignatureRecord& each) { return each.name.starts_with("__saved_model"); });
    std::ranges::sort(program.signatures, {},
                      [](const SignatureRecord& each) { return std::pair(each.name != "serving_default", each.name); });
    return program;
}

} // namespace

std::string_view NodeRecord::attribute(std::string_view key) const {
    const auto found = std::ranges::find_if(attributes, [&](const auto& each) { return each.first == key; });
    return found == attributes.end() ? std::string_view() : found->second;
}

NodeRecord parseNode(std::string_view bytes) {
    NodeRecord node;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) node.name = message.bytes();
        if (message.field() == 2) node.op = message.bytes();
        if (message.field() == 3) node.inputs.push_back(message.bytes());
        if (message.field() == 4) node.device = message.bytes();
        if (message.field() == 5) node.attributes.push_back(mapEntry(message.bytes()));
    }
    std::ranges::sort(node.attributes);
    const auto repeats = std::ranges::unique(node.attributes, {}, [](const auto& each) { return each.first; });
    node.attributes.erase(repeats.begin(), repeats.end());
    return node;
}

ProgramRecord parseGraphDef(std::string_view bytes) {
    ProgramRecord program;
    addGraphDef(bytes, program);
    return program;
}

ProgramRecord parseSavedModel(std::string_view bytes) {
    ProgramRecord chosen;
    for (Message message(bytes); message.next();) {
        if (message.field() != 2) continue;
        ProgramRecord program = parseMetaGraph(message.bytes());
        if (std::ranges::count(program.tags, "serve") > 0) return program;
        if (chosen.nodes.empty()) chosen = std::move(program);
    }
    return chosen;
}

} // namespace shapescope::tensorflow
