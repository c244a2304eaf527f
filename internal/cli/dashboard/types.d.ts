// What the API sends. The Go types of the same names, in internal/cli/board and apis/fleet, say what each field means.

type Kind = "trouble" | "moving" | "excused" | "ready" | "idle" | "done";
type Action = "Approve" | "Abort" | "Retry" | "Resume";
type Labels = Record<string, string>;

interface ClusterCounts {
  total: number;
  updated: number;
  failed: number;
  unreachable: number;
  skipped?: number;
}

interface FleetRolloutStatus {
  phase?: string;
  reason?: string;
  message?: string;
  release?: string;
  attempt?: string;
  wave?: string;
  step?: number;
  promotion?: boolean;
  clusters: ClusterCounts;
  blockers?: { cluster: string; message: string }[];
}

interface Step {
  replicas: string;
  traffic?: string;
  pause: string;
}

interface Cluster {
  name: string;
  labels?: Labels;
  group: number;
  state: string;
  kind: Kind;
  step: number;
  passed: number;
  message?: string;
  replicas: number;
  newReady?: number;
  running?: string[];
}

interface Wave extends ClusterCounts {
  name: string;
  state: string;
  groups?: number;
  steps?: Step[];
  clusters?: Cluster[];
}

interface MetricGate {
  name: string;
  phase: string;
  message?: string;
  min?: string;
  max?: string;
  successes?: number;
  failures?: number;
  measurements?: { time: string; step?: number; outcome: string; value?: string }[];
}

interface Moment {
  time: string;
  title: string;
  detail?: string;
  warning?: boolean;
}

interface Board {
  namespace: string;
  name: string;
  status: FleetRolloutStatus;
  notes?: string[];
  pauseEnd?: string;
  actions?: Action[];
  waves?: Wave[];
  gates?: MetricGate[];
  timeline?: Moment[];
}

interface Member {
  name: string;
  labels?: Labels;
  ready: boolean;
  suspended: boolean;
  message: string;
}

type Child = Node | string | number | false | undefined | Child[];
type Attributes = Record<string, string | number | false | undefined>;
