# The hardware and simulation modes: a signed enclave, and a host that loads it.
set(SGX_SDK $ENV{SGX_SDK} CACHE PATH "The Intel SGX SDK")
set(KITH_SIGNING_KEY ${PROJECT_BINARY_DIR}/signing-key.pem CACHE FILEPATH "RSA-3072 with exponent 3; made if absent")
if(NOT EXISTS ${SGX_SDK}/include/sgx_urts.h)
  message(FATAL_ERROR "${KITH_MODE} mode needs the Intel SGX SDK. Install it and set SGX_SDK to its folder.")
endif()
find_program(EDGER8R sgx_edger8r HINTS ${SGX_SDK}/bin/x64 REQUIRED)
find_program(SGX_SIGN sgx_sign HINTS ${SGX_SDK}/bin/x64 REQUIRED)
if(KITH_MODE STREQUAL simulation)
  set(SIM _sim)
endif()
set(ENCLAVE ${PROJECT_SOURCE_DIR}/enclave)

add_custom_command(
  OUTPUT enclave_t.c enclave_t.h enclave_u.c enclave_u.h
  COMMAND ${EDGER8R} ${ENCLAVE}/enclave.edl
  DEPENDS ${ENCLAVE}/enclave.edl
  VERBATIM)
add_custom_target(bridges DEPENDS enclave_t.c enclave_u.c)

add_trusted(${SGX_SDK}/include ${MODE_CONSTANT})
target_sources(trusted PRIVATE ${PROJECT_BINARY_DIR}/enclave_t.c)
target_include_directories(trusted PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(trusted PRIVATE KITH_HAS_EDGER8R)
add_dependencies(trusted bridges)

add_executable(enclave $<TARGET_OBJECTS:trusted> $<TARGET_OBJECTS:trusted-blst>)
set_target_properties(enclave PROPERTIES SUFFIX .so SKIP_BUILD_RPATH ON LINKER_LANGUAGE C)
target_link_directories(enclave PRIVATE ${SGX_SDK}/lib64)
target_link_options(enclave PRIVATE
  -nostdlib -nodefaultlibs -nostartfiles
  LINKER:-pie,-eenclave_entry,--export-dynamic,--defsym,__ImageBase=0,-Bsymbolic,--no-undefined,--gc-sections
  LINKER:-z,relro,-z,now,-z,noexecstack,--version-script=${ENCLAVE}/enclave.lds)
target_link_libraries(enclave PRIVATE
  -Wl,-Bstatic,--whole-archive -lsgx_trts${SIM} -Wl,--no-whole-archive
  -Wl,--start-group -lsgx_tstdc -lsgx_tcrypto -lsgx_tservice${SIM} -Wl,--end-group
  primitives)

# State is sealed to the measurement and members check the measurement, so any signing key will do.
if(NOT EXISTS ${KITH_SIGNING_KEY})
  execute_process(COMMAND openssl genrsa -3 -out ${KITH_SIGNING_KEY} 3072 COMMAND_ERROR_IS_FATAL ANY)
endif()
add_custom_command(
  OUTPUT enclave.signed.so
  COMMAND ${SGX_SIGN} sign -key ${KITH_SIGNING_KEY} -enclave $<TARGET_FILE:enclave>
          -config ${ENCLAVE}/enclave.config.xml -out enclave.signed.so -dumpfile enclave.txt
  DEPENDS enclave ${ENCLAVE}/enclave.config.xml
  VERBATIM)
add_custom_target(signed-enclave DEPENDS enclave.signed.so)

add_executable(sgx-helper host/main.c host/session.c host/sgx.c ${PROJECT_BINARY_DIR}/enclave_u.c)
target_compile_definitions(sgx-helper PRIVATE KITH_MODE=${MODE_CONSTANT})
target_compile_options(sgx-helper PRIVATE ${WARNINGS})
target_include_directories(sgx-helper PRIVATE enclave ${PROJECT_BINARY_DIR})
target_include_directories(sgx-helper SYSTEM PRIVATE ${SGX_SDK}/include)
target_link_directories(sgx-helper PRIVATE ${SGX_SDK}/lib64)
if(SIM)
  # The simulator's own dependencies lie beside it, and only the older kind of search path reaches them.
  target_link_options(sgx-helper PRIVATE LINKER:--disable-new-dtags)
  target_sources(sgx-helper PRIVATE host/no_quoting.c)
else()
  # The runtime must come from the system: the SDK's copy is only a stub to link against.
  set_target_properties(sgx-helper PROPERTIES SKIP_BUILD_RPATH ON)
  find_library(DCAP_QUOTING sgx_dcap_ql REQUIRED)
  find_library(DCAP_COLLATERAL sgx_dcap_quoteverify REQUIRED)
  target_sources(sgx-helper PRIVATE host/dcap.c)
  target_link_libraries(sgx-helper PRIVATE ${DCAP_QUOTING} ${DCAP_COLLATERAL})
endif()
target_link_libraries(sgx-helper PRIVATE sgx_urts${SIM} pthread)
add_dependencies(sgx-helper signed-enclave)
