find_program(BPF_CLANG NAMES clang clang-14 REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin REQUIRED)
# The programs are the same for every little-endian 64-bit machine, so a cross build uses the host's headers too.
set(BPF_ASM_HEADERS "/usr/include/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu")

nodeledger_layer(collectors)
target_link_libraries(collectors PUBLIC accounting cgroups kube quotas support PRIVATE lib::bpf lib::hwloc lib::nghttp2 lib::xxhash)

# Each BPF program is compiled here and embedded as a skeleton, so nodes need no compiler.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
foreach(program usage/zone_ticks trace/stays)
  get_filename_component(name ${program} NAME)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${program}")
  add_custom_command(
    OUTPUT "${generated}/${name}.skel.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
    COMMAND "${BPF_CLANG}" -target bpf -O2 -g -Wall -Werror "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=."
            -fdebug-compilation-dir=. -idirafter "${BPF_ASM_HEADERS}" -c "${source}.bpf.c" -o ${name}.full.o
    COMMAND "${BPFTOOL}" gen object ${name}.o ${name}.full.o
    COMMAND "${BPFTOOL}" gen skeleton ${name}.o name ${name} > "${generated}/${name}.skel.h"
    DEPENDS "${source}.bpf.c" "${source}.h"
    VERBATIM)
  target_sources(collectors PRIVATE "${generated}/${name}.skel.h")
endforeach()
target_include_directories(collectors SYSTEM PRIVATE "${generated}")
