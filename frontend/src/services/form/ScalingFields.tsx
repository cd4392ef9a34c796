import { fieldError } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { NumberField } from "./controls";
import type { Editing, Limits, Scaling } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";
import USUAL from "./usual.json";

const METRICS = ["concurrency", "requests_per_second", "cpu_percent", "memory_percent", "gpu_percent"] as const;
const MIB = 2 ** 20;
export const SCALING_FIELDS = ["min_replicas", "max_replicas", "idle_seconds", "stabilization_seconds", ...METRICS];
export const LIMIT_FIELDS = [
  "requests_per_second",
  "burst",
  "max_body_bytes",
  "max_in_flight",
  "timeout_seconds",
  "wait_seconds",
];

export function ScalingFields({ value, onChange, refusal }: Editing<Scaling>) {
  const t = useFormText();
  const unit = useCommonText()("unit.seconds");
  const { min_replicas: fewest = 1, max_replicas: most = 1, targets = {} } = value;
  const field = (name: Exclude<keyof Scaling, "targets">) => ({
    whole: true,
    label: t(`scaling.${name}`),
    usual: USUAL.scaling[name],
    error: fieldError(refusal, name),
    value: value[name],
    onChange: (number?: number) => onChange({ ...value, [name]: number }),
  });
  function setTarget(metric: string, target?: number) {
    const others = Object.fromEntries(Object.entries(targets).filter(([name]) => name !== metric));
    onChange({ ...value, targets: target === undefined ? others : { ...others, [metric]: target } });
  }
  return (
    <>
      <div className={styles.three}>
        <NumberField {...field("min_replicas")} />
        <NumberField {...field("max_replicas")} />
        {(fewest === 0 || fieldError(refusal, "idle_seconds")) && (
          <NumberField {...field("idle_seconds")} unit={unit} />
        )}
        <p>{t("scaling.help")}</p>
      </div>
      {(most > Math.max(fewest, 1) ||
        Object.keys(targets).length > 0 ||
        fieldError(refusal, "stabilization_seconds")) && (
        <div className={styles.three}>
          {METRICS.map((metric) => (
            <NumberField
              key={metric}
              label={t(`scaling.${metric}`)}
              unit={metric.endsWith("percent") ? "%" : undefined}
              usual={metric === "concurrency" && !Object.keys(targets).length ? 8 : undefined}
              error={fieldError(refusal, "targets", metric)}
              value={targets[metric]}
              onChange={(target) => setTarget(metric, target)}
            />
          ))}
          <NumberField {...field("stabilization_seconds")} unit={unit} />
          <p>{t("scaling.targetsHelp")}</p>
        </div>
      )}
    </>
  );
}

export function LimitFields({ value, onChange, refusal }: Editing<Limits>) {
  const t = useFormText();
  const unit = useCommonText()("unit.seconds");
  const field = (name: keyof Limits) => ({
    label: t(`limits.${name}`),
    help: t(`limits.help.${name}`),
    usual: USUAL.limits[name] ?? undefined,
    error: fieldError(refusal, "limits", name),
    value: value[name],
    onChange: (number?: number) => onChange({ ...value, [name]: number }),
  });
  return (
    <div className={styles.limits}>
      <NumberField {...field("requests_per_second")} usual={t("limits.none")} />
      <NumberField {...field("burst")} whole />
      <NumberField
        {...field("max_body_bytes")}
        unit="MiB"
        usual={USUAL.limits.max_body_bytes / MIB}
        value={value.max_body_bytes && value.max_body_bytes / MIB}
        onChange={(size) => onChange({ ...value, max_body_bytes: size && Math.round(size * MIB) })}
      />
      <NumberField {...field("max_in_flight")} whole />
      <NumberField {...field("timeout_seconds")} unit={unit} />
      <NumberField {...field("wait_seconds")} unit={unit} />
    </div>
  );
}
