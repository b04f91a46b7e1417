# The toolchain for another architecture, with Debian's cross compilers. MACHINE is aarch64 or x86_64.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MACHINE)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${MACHINE})
set(CMAKE_CXX_COMPILER ${MACHINE}-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${MACHINE})
