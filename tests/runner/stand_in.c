/* Stands in for the parts of libSystem that the macOS reader calls. Offsets are the SDK's. */
#include <errno.h>
#include <stdint.h>
#include <string.h>

static uint64_t now, lifetime, interval;
int newest_flavor = 6;

void set_footprint(uint64_t bytes) {
    now = bytes;
    if (bytes > lifetime) lifetime = bytes;
    if (bytes > interval) interval = bytes;
}

int proc_pid_rusage(int pid, int flavor, uint64_t *info) {
    if (flavor > newest_flavor) { errno = EINVAL; return -1; }
    if (pid != 100 && pid != 101) { errno = ESRCH; return -1; }
    memset(info, 0, flavor == 6 ? 464 : 296);
    if (pid == 101) { info[72 / 8] = 10 << 20; return 0; }
    info[16 / 8] = 24000000;
    info[24 / 8] = 12000000;
    info[64 / 8] = now + (5 << 20);
    info[72 / 8] = now;
    info[240 / 8] = lifetime;
    info[280 / 8] = interval;
    if (flavor == 6) { info[336 / 8] = 2500000000; info[368 / 8] = 64 << 20; }
    return 0;
}

#ifndef WITHOUT_RESET
int proc_reset_footprint_interval(int pid) {
    if (pid == 100) interval = now;
    return 0;
}
#endif

int proc_listpids(uint32_t type, uint32_t parent, int *pids, int size) {
    if (type != 6 || parent != 100 || size < (int)sizeof(int)) return 0;
    pids[0] = 101;
    return sizeof(int);
}

int sysctlbyname(const char *name, uint64_t *value, size_t *size, void *new_value, size_t new_size) {
    if (strcmp(name, "hw.tbfrequency") || *size != 8 || new_value || new_size) { errno = ENOENT; return -1; }
    *value = 24000000;
    return 0;
}
