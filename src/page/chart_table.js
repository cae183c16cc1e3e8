// Which chart shows which finding. A finding with no entry gets one from the cases that it cites.
//
//   cases   a pattern for the names of the cases
//   x       the axis that a line runs along; without one, or with one value, each case is a bar
//   xTitle  its title, where AXES has another
//   fewest  the values of x that a run needs to be drawn; a line between fewer would hide its steps
//   label   the name of a line or a bar, with {axis} for a value; by default the axes that vary
//   y       the quantity; by default the one that the cases are best judged by
//   log     a logarithmic y axis
//   peak    marks DRAM's peak; `levels` marks where each cache ends
//   kind    "map" or "observations", which are tables

const FINDING_CHARTS = new Map(Object.entries({
  "memory-spaces": [{
    title: "Updating a 16-word array, by where it lives",
    cases: /^placement\/.*\/words:16\/index:constant$/}],
  "array-placement": [{
    title: "Local memory that an array takes, by how it is used",
    cases: /^frame\//, x: "words", label: "{use}", y: STACK}],
  "dynamic-index": [{
    title: "Updating an array with an index per lane",
    cases: /^placement\/.*\/index:lane$/, x: "words", label: "{space}", log: true}],
  "spill-cost": [
    {title: "The spill cliff: a loop bound by arithmetic, with 72 live floats",
     cases: /^spill\/workload:compute\/live:72\//, x: "budget", label: "spills to {to}"},
    {title: "The same in a loop that waits for loads",
     cases: /^spill\/workload:chase\/live:72\//, x: "budget", label: "spills to {to}"}],
  "local-interleave-bytes": [{
    title: "Latency of a local array, by its size",
    cases: /^layout\//, x: "words", label: "{width}-byte elements"}],
  "local-divergence": [{
    title: "A local array, as the lanes of a warp part ways",
    cases: /^coalescing\/space:local\/.*\/distinct:/, x: "distinct", label: "{op}",
    y: rateOf("accesses"), log: true}],
  "local-initialisation": [{
    title: "Looking up a 64-word table, by where it lives",
    cases: /^table\//, x: "lookups", label: "{in}"}],
  "local-privacy": [{title: "What the threads saw", cases: /^privacy\//, kind: "observations"}],
  "local-reservation": [{
    title: "Device memory taken by launching one thread",
    cases: /^reservation\//, label: "{frame_kib} KiB frame", y: observed("reserved_bytes")}],
  "kernel-parameters": [{
    title: "Reading a 64-word argument, plain and as __grid_constant__",
    cases: /^parameters\//, label: "{use}, {grid_constant}"}],
  "shared-staging": [{
    title: "Copying and transposing", cases: /^staging\//, label: "{op} via {via}"}],
  "bank-conflicts": [{
    title: "Shared memory's bandwidth under conflicts",
    cases: /^banks\/.*\/ways:/, x: "ways", label: "{width}-byte loads", log: true}],
  "load-blocking": [{
    title: "A round of one load from L2 and some arithmetic",
    cases: /^blocking\/load:/, x: "work", label: "{load}"}],
  "store-blocking": [{title: "What one step takes", cases: /^blocking\/step:/}],
  "barrier-cost": [{
    title: "A loop around one barrier", cases: /^barrier\/work:0\//, x: "threads"}],
  "latency-hiding": [{
    title: "Reading DRAM, by the loads that each thread has in flight",
    cases: /^hiding\//, x: "warps", label: "{loads} in flight", peak: true}],
  "prefetch-gain": [
    {title: "The prefetch ladder: 1 block per SM, 128 multiply-adds",
     cases: /^prefetch\/rung:(?!compute_only).*\/work:128\/blocks_per_sm:1$/,
     label: "{rung}, {stages} stages"},
    {title: "Where it pays: the best rung against the plain loop", kind: "map",
     cases: /^prefetch\/rung:(?!compute_only|load_only)/, base: /rung:plain/,
     row: "{work} multiply-adds", column: "{blocks_per_sm} blocks per SM, {tile_kib} KiB tiles",
     label: "{rung}, {stages} stages"}],
  "uncoalesced-cost": [{
    title: "Useful bandwidth of global memory, by stride",
    cases: /^coalescing\/space:global\/.*\/stride:/, x: "stride", label: "{op}", log: true}],
  "per-thread-lists": [{title: "Walking a list per thread, by layout", cases: /^lists\//}],
  "broadcast-read": [{
    title: "All threads read one sequence", cases: /^broadcast\//, x: "kib", label: "{from}"}],
  "carveout-cost": [{
    title: "Latency over footprint, by shared memory's carve-out",
    cases: /^carveout\//, x: "kib", label: "{shared_percent}% for shared memory"}],
  "tlb-reach": [{
    title: "Latency of an L2 hit", cases: /^tlb\//, x: "mib", xTitle: "span of the addresses"}],
  "loaded-latency": [
    {title: "DRAM's latency under load", cases: /^loaded\//, x: "warps", y: CYCLES},
    {title: "The bandwidth of that load", cases: /^loaded\//, x: "warps", y: BANDWIDTH, peak: true}],
  "cache-hints": [{
    title: "Reading a table beside a stream, by the stream's loads",
    cases: /^hints\//, label: "table in {table}, {stream}"}],
  "l2-persistence": [{
    title: "Reading a table beside a stream",
    cases: /^persistence\//, x: "l2_percent", label: "window {window}"}],
  "cluster-memory": [
    {title: "Latency of shared memory in a cluster",
     cases: /^cluster\/op:latency\//, label: "{from} block"},
    {title: "Reading the next block's shared memory",
     cases: /^cluster\/op:read\//, label: "cluster of {blocks}"}],
  "tma-copy": [{
    title: "Filling shared memory with bulk copies",
    cases: /^tma\/op:read\//, x: "bytes", xTitle: "size of a copy", label: "from {level}"}],
  "atomic-contention": [{
    title: "atomicAdd from all threads",
    cases: /^atomics\//, x: "addresses", xTitle: "words that the threads share", log: true}],
  "host-transfer": [{
    title: "cudaMemcpyAsync", cases: /^host\//, x: "kib", xTitle: "size of the copy",
    label: "to {to}, {memory}"}],
}));

// The findings about size, latency and bandwidth share these.
const HIERARCHY_CHARTS = [
  {title: "Latency over footprint", cases: /^curve\/op:latency\//, x: "kib", y: CYCLES,
   levels: true, fewest: 5},
  {title: "Bandwidth over footprint", cases: /^curve\/op:(read|write)\//, x: "kib", label: "{op}",
   y: BANDWIDTH, log: true, levels: true, peak: true, fewest: 5},
];

const HIERARCHY_DETAIL_CHARTS = [
  {title: "Latency of each path", cases: /^latency\//},
  {title: "DRAM, against NVIDIA's routines", cases: /^dram\//},
  {title: "Latency by stride: finding sector and line", cases: /^granule\//, x: "stride",
   xTitle: "stride, in bytes", y: {...CYCLES, better: undefined}, fewest: 5},
];

// `bytes` is the size of the axis's unit.
const AXES = new Map(Object.entries({
  budget: {title: "register budget per thread"},
  bytes: {title: "size", bytes: 1},
  distinct: {title: "distinct indices in a warp"},
  kib: {title: "footprint", bytes: 2 ** 10},
  l2_percent: {title: "size of the table, in % of L2"},
  lookups: {title: "lookups per thread"},
  mib: {title: "footprint", bytes: 2 ** 20},
  stride: {title: "stride, in words"},
  warps: {title: "warps per SM"},
  ways: {title: "ways of conflict"},
  words: {title: "words per thread"},
  work: {title: "multiply-adds"},
}));

// A memory space has the same colour and marker in every chart that compares spaces.
const SPACE_STYLES = ["registers", "local", "shared", "global", "constant"];

// Values that do not speak for themselves in a label.
const VALUE_NAMES = new Map(Object.entries({
  "grid_constant:no": "plain",
  "grid_constant:yes": "grid constant",
  "level:dram": "DRAM",
  "level:l1": "L1",
  "level:l2": "L2",
  "load:none": "no load",
  "load:pending": "load used after the work",
  "load:used": "load used at once",
  "rung:cp_async": "cp.async",
  "rung:tma": "TMA",
  "table:l1": "L1",
  "table:l2": "L2",
}));
