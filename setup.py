"""Builds the kernels: once each, or once per CPU build where they use the vector primitives."""

import os
import platform
import subprocess
import sysconfig
from functools import cache
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No contraction into fused multiply-adds, so that every build computes the same bits.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
# gcc must be told to unroll long rows and, with two registers to a vector, to interleave the steps.
GCC_AVX512 = ["--param=max-completely-peeled-insns=1000", "--param=max-completely-peel-times=20"]
GCC_AVX2 = [*GCC_AVX512, "-fschedule-insns", "-fsched-pressure"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CHECKED = os.environ.get("LDA_KERNELS") == "checked"
GENERATED = Path("build", "checked" if CHECKED else "generated")
# Memoryview support, compiled once instead of into every kernel: a third of the build time.
RUNTIME = "lda_cli.kernels._runtime"


@cache
def is_gcc() -> bool:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC")
    return "Free Software Foundation" in subprocess.getoutput(f"{compiler} --version")


def builds() -> dict[str, list[str]]:
    if CHECKED:
        return {"checked": ["-O2", "-g1", *SANITIZERS]}
    if "x86_64" in os.environ.get("ARCHFLAGS", platform.machine()):
        avx2, avx512 = AVX2 + GCC_AVX2 * is_gcc(), AVX512 + GCC_AVX512 * is_gcc()
        return {"baseline": [], "avx2": avx2, "avx512": avx512}
    return {"baseline": []}


def compiled(kernel: Extension, name: str, flags: list[str]) -> Extension:
    # Each build gets a source file of its own, so that their object files do not collide.
    source = GENERATED / f"{name}.c"
    if not source.exists():
        source.write_text(f'#include "{Path(kernel.sources[0]).relative_to(GENERATED)}"\n')
    return Extension(
        name,
        [str(source)],
        include_dirs=["lda_cli/kernels"],
        depends=[*kernel.sources, "lda_cli/kernels/_vector.h"],
        extra_compile_args=FLAGS + flags + os.environ.get("LDA_CFLAGS", "").split(),
        extra_link_args=SANITIZERS if CHECKED else [],
    )


def extensions() -> list[Extension]:
    directives = {"boundscheck": CHECKED, "initializedcheck": CHECKED, "wraparound": False}
    directives |= {"cdivision": True, "auto_pickle": False, "binding": False}
    directives["show_performance_hints"] = False  # the checked build would get one for each check
    kernels = cythonize(
        [Extension("*", ["lda_cli/**/_*.pyx"]), Extension(RUNTIME, [])],
        shared_utility_qualified_name=RUNTIME,
        build_dir=str(GENERATED),
        compiler_directives={"language_level": 3, **directives},
    )
    found = []
    for kernel in kernels:
        name = kernel.name.rpartition(".")[2]
        vectorised = '#include "_vector.h"' in Path(kernel.sources[0]).read_text("utf-8")
        if name not in ("_cpu", "_runtime") and (vectorised or CHECKED):
            for build, flags in builds().items():
                Path("lda_cli/kernels/builds", build).mkdir(parents=True, exist_ok=True)
                found.append(compiled(kernel, f"lda_cli.kernels.builds.{build}.{name}", flags))
        elif not CHECKED:
            found.append(compiled(kernel, kernel.name, []))
    return found


class ParallelBuild(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()


setup(ext_modules=extensions(), cmdclass={"build_ext": ParallelBuild})
