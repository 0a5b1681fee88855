# Software mode, the benchmark's baseline, and the native tests.

# Without __ADX__ or CPUID, blst uses only instructions that every x86-64 processor has.
add_library(blst STATIC ${BLST_SOURCES})
target_compile_definitions(blst PRIVATE __BLST_NO_CPUID__)
target_compile_options(blst PRIVATE -O2 -fno-builtin)
target_include_directories(blst SYSTEM PUBLIC ${BLST}/bindings)

add_library(software STATIC ${ENCLAVE_SOURCES} host/no_quoting.c host/session.c host/software.c)
target_compile_definitions(software PUBLIC KITH_MODE=MODE_SOFTWARE)
target_compile_options(software PUBLIC ${WARNINGS} -fstack-protector-strong)
target_include_directories(software PUBLIC enclave host)
target_link_libraries(software PUBLIC blst primitives)

if(KITH_SANITIZE OR KITH_FUZZ)
  set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(software PUBLIC ${SANITIZERS} -O1 -g -fno-omit-frame-pointer)
  target_link_options(software PUBLIC ${SANITIZERS})
endif()

add_executable(sgx-helper host/main.c)
add_executable(hybrid-baseline EXCLUDE_FROM_ALL bench/hybrid.c)
add_executable(native-tests EXCLUDE_FROM_ALL tests/native.c tests/fuzz.c tests/memory_host.c)
foreach(program sgx-helper hybrid-baseline native-tests)
  target_link_libraries(${program} PRIVATE software)
endforeach()

if(KITH_FUZZ)
  target_compile_options(software PUBLIC -fsanitize=fuzzer-no-link)
  add_executable(fuzz tests/fuzz.c tests/memory_host.c)
  target_link_libraries(fuzz PRIVATE software -fsanitize=fuzzer)
endif()

# Everything that would go into the enclave, linked with no library of the SDK's or the system's. What is
# left undefined is exactly what the enclave asks of the SDK.
if(KITH_FREESTANDING)
  find_crate(HEADERS_CRATE tests/headers mc-sgx-core-build)
  add_trusted(${HEADERS_CRATE}/headers MODE_HARDWARE)
  add_custom_target(freestanding
    COMMAND ${CMAKE_LINKER} -r --gc-sections --undefined=ecall_handle -o freestanding.o
            $<TARGET_OBJECTS:trusted> $<TARGET_OBJECTS:trusted-blst> ${PRIMITIVES}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(freestanding trusted trusted-blst cargo-build)

  # Hardware mode's host code for quotes, with a stand-in for the processor and for Intel's libraries.
  add_executable(stand-in EXCLUDE_FROM_ALL
    ${ENCLAVE_SOURCES} host/dcap.c host/main.c host/session.c host/software.c tests/stand_in.c)
  target_compile_definitions(stand-in PRIVATE KITH_MODE=MODE_HARDWARE)
  target_compile_options(stand-in PRIVATE ${WARNINGS})
  target_include_directories(stand-in PRIVATE enclave host)
  target_include_directories(stand-in SYSTEM PRIVATE ${HEADERS_CRATE}/headers)
  target_link_options(stand-in PRIVATE LINKER:--wrap=platform_mode,--wrap=platform_report)
  target_link_libraries(stand-in PRIVATE blst primitives)
endif()
