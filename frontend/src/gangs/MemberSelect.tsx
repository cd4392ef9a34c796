import { Select } from "antd";
import { useAddress } from "@/ui/address";
import styles from "./gangs.module.css";
import { rankColour } from "./ranks";
import { useGangText } from "./text";

interface Ranked {
  rank: number;
  name: string;
}

export function Rank({ rank }: { rank: number }) {
  return (
    <span className={styles.rank} style={{ color: rankColour(rank) }} title={useGangText()("rank", { rank })}>
      {rank}
    </span>
  );
}

/** The member that the address names, if the gang has it. The log and the charts show the same one. */
export function useChosenMember(members: readonly Ranked[]): [string | undefined, (name: string | null) => void] {
  const [address, change] = useAddress();
  const chosen = members.find(({ name }) => name === address.get("member"));
  return [chosen?.name, (member) => change({ member, cursor: address.get("cursor") })];
}

export function MemberSelect({ members }: { members: readonly Ranked[] }) {
  const t = useGangText();
  const [chosen, choose] = useChosenMember(members);
  const options = members.map(({ rank, name }) => ({
    value: name,
    label: (
      <>
        <Rank rank={rank} /> {name}
      </>
    ),
  }));
  return (
    <Select
      size="small"
      aria-label={t("member")}
      showSearch={members.length > 8}
      popupMatchSelectWidth={false}
      className={styles.select}
      value={chosen ?? ""}
      onChange={choose}
      options={[{ value: "", label: t("all") }, ...options]}
    />
  );
}
