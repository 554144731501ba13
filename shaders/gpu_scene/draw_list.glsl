// A draw list numbers the cluster instances, and the group instances, in draw order: by slot, then within the mesh.
// It stores only runs of objects with equally many clusters, so a crowd takes one record.
// An object with both opaque and transparent clusters is in both lists, and culling leaves out the other kind.
#ifndef DRAW_LIST_GLSL
#define DRAW_LIST_GLSL
#include "abi/frame.glsl"

struct DrawList {
    Runs runs;
    uint run_count;
    uint rank_origin; // The cluster instance whose first element would have rank 0.
};

// One group of one object.
struct GroupInstance {
    uint slot;
    uint group;         // Its place in the mesh's table, as is the next.
    uint first_cluster;
    uint cluster_count;
    uint first_rank;
};

// One cluster of one object.
struct ClusterInstance {
    uint slot;
    uint cluster; // Within the mesh.
    uint group_instance;
};

uint groups_per_object(Run run) {
    return (run.cluster_count + GROUP_SIZE - 1u) / GROUP_SIZE;
}

Run find_run(DrawList list, uint number, bool counts_groups) {
    uint low = 0u, high = dynamic(list.run_count);
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        uint first = counts_groups ? list.runs.at[middle].first_group_instance
                                   : list.runs.at[middle].first_cluster_instance;
        if (first <= number) low = middle; else high = middle;
    }
    Run run = list.runs.at[low];
    return run;
}

GroupInstance find_group_instance(DrawList list, uint number) {
    Run run = find_run(list, number, true);
    uint object = (number - run.first_group_instance) / groups_per_object(run);
    uint group = number - run.first_group_instance - object * groups_per_object(run);
    uint clusters_before = group * GROUP_SIZE;
    uint cluster_instance = run.first_cluster_instance + object * run.cluster_count + clusters_before;
    return GroupInstance(run.first_slot + object, run.cluster_count + group, clusters_before,
                         min(GROUP_SIZE, run.cluster_count - clusters_before),
                         (cluster_instance - list.rank_origin) * CLUSTER_SIZE);
}

ClusterInstance find_cluster_instance(DrawList list, uint number) {
    Run run = find_run(list, number, false);
    uint object = (number - run.first_cluster_instance) / run.cluster_count;
    uint cluster = number - run.first_cluster_instance - object * run.cluster_count;
    uint group_instance = run.first_group_instance + object * groups_per_object(run) + cluster / GROUP_SIZE;
    return ClusterInstance(run.first_slot + object, cluster, group_instance);
}

ClusterInstance cluster_of_rank(DrawList list, uint rank) {
    return find_cluster_instance(list, list.rank_origin + rank / CLUSTER_SIZE);
}

uint element_index_of_rank(ClusterInstance found, uint rank) {
    return found.cluster * CLUSTER_SIZE + rank % CLUSTER_SIZE;
}

#endif
