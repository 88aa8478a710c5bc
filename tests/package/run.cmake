# Installs the build, builds the example against the installed package, and runs both programs from there.
set(prefix ${BUILD}/package_test/prefix)
file(REMOVE_RECURSE ${BUILD}/package_test)

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
    set(printed "${printed}" PARENT_SCOPE)
endfunction()

function(expect text)
    string(FIND "${printed}" "${text}" found)
    if(found EQUAL -1)
        message(FATAL_ERROR "Expected \"${text}\" in:\n${printed}")
    endif()
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${prefix})
run(${CMAKE_COMMAND} -S ${SOURCE}/examples/print_shapes -B ${BUILD}/package_test/example -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}")
run(${CMAKE_COMMAND} --build ${BUILD}/package_test/example)
set(model ${prefix}/share/shapescope/examples/decoder.onnx)
run(${BUILD}/package_test/example/print_shapes ${model} batch=2 seq=3 past=4)
expect("present.0.key: f32 [batch, 2, past + seq, 14] = 2 2 7 14")
file(READ ${prefix}/share/applications/shapescope.desktop printed)
expect("MimeType=application/x-onnx;")
file(READ ${prefix}/share/mime/packages/shapescope.xml printed)
expect("<glob pattern=\"*.tflite\"/>")
run(${prefix}/bin/shapescope info ${model})
expect("every shape known")
