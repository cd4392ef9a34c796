import { Select } from "antd";
import { useAddress } from "@/ui/address";
import type { Service } from "../queries";
import { useText } from "../text";

/** The revision that the address names, if the service has it. */
export function useChosenRevision({ latest }: Service): number | undefined {
  const number = Number(useAddress()[0].get("revision"));
  return Number.isInteger(number) && number >= 1 && number <= latest.number ? number : undefined;
}

export function RevisionFilter({ service }: { service: Service }) {
  const t = useText();
  const [, change] = useAddress();
  const numbers = Array.from({ length: service.latest.number }, (_, at) => service.latest.number - at);
  return (
    <Select
      allowClear
      aria-label={t("revision")}
      placeholder={t("allRevisions")}
      style={{ width: 170 }}
      value={useChosenRevision(service)}
      options={numbers.map((value) => ({ value, label: `${t("revision")} #${value}` }))}
      onChange={(number?: number) => change({ revision: number?.toString(), replica: null })}
    />
  );
}
