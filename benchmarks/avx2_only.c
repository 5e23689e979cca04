/* Makes one process take its CPU for a plain AVX2 one: no AVX-512, VNNI, bfloat16 or AMX.
 * ONNX Runtime has no setting for that, so this answers the CPUID instruction in the CPU's place.
 *
 *     gcc -shared -fPIC -o /tmp/avx2_only.so benchmarks/avx2_only.c
 *     LD_PRELOAD=/tmp/avx2_only.so python benchmarks/depth_speed.py ...
 *
 * It needs x86-64 Linux with CPUID faulting, and stops if that is missing.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (void *)registers[REG_RIP];
    if (code[0] != 0x0f || code[1] != 0xa2) { /* not CPUID, but a real fault */
        signal(number, SIG_DFL);
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) { /* the AVX-512 and AMX families, and GFNI */
        b &= ~0xdc230000u;
        c &= ~0x00005942u;
        d &= ~0x03c0010cu;
    }
    if (leaf == 7 && subleaf == 1) { /* AVX-VNNI, bfloat16 and later additions */
        a &= ~0x30u;
        d = 0;
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (allow_cpuid(0)) {
        perror("avx2_only: no CPUID faulting");
        exit(1);
    }
}
