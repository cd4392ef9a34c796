import { KeyOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Tooltip } from "antd";
import { useState } from "react";
import { useCan, useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page, Section, Toolbar } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useSecrets, type Secret } from "./queries";
import { SecretDialog } from "./SecretDialog";
import styles from "./secrets.module.css";
import { SecretTable } from "./SecretTable";
import { useText } from "./text";

const SEARCHABLE_FROM = 8;

export function SecretsPage() {
  const t = useText();
  const common = useCommonText();
  const secrets = useSecrets(useProject().name);
  const canChange = useCan("developer");
  const [address, change] = useAddress();
  const search = address.get("search") ?? "";
  const [editing, setEditing] = useState<{ name?: string }>();

  const add = (
    <Tooltip title={canChange ? undefined : common("needsDeveloper")}>
      <Button type="primary" icon={<PlusOutlined aria-hidden />} disabled={!canChange} onClick={() => setEditing({})}>
        {t("add")}
      </Button>
    </Tooltip>
  );

  function list(all: Secret[]) {
    const shown = all.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
    if (shown.length) return <SecretTable secrets={shown} onReplace={(name) => setEditing({ name })} />;
    if (all.length) return <Empty icon={<SearchOutlined />} title={t("noMatch")} />;
    return (
      <Empty icon={<KeyOutlined />} title={t("none")} description={t("firstStep")}>
        {add}
      </Empty>
    );
  }

  const count = secrets.data?.length ?? 0;
  return (
    <Page title={t("title")} description={t("description")} actions={count > 0 && add}>
      {(search || count >= SEARCHABLE_FROM) && (
        <Toolbar>
          <SearchBox value={search} placeholder={t("search")} onChange={(text) => change({ search: text })} />
        </Toolbar>
      )}
      <div className="panel">
        <Loaded query={secrets}>{list}</Loaded>
      </div>
      <Usage name={secrets.data?.[0]?.name ?? "HF_TOKEN"} />
      {editing && <SecretDialog existing={editing.name} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function Usage({ name }: { name: string }) {
  const t = useText();
  const examples = [
    [t("usage.code"), `import os\ntoken = os.environ["${name}"]`],
    [t("usage.workflow"), `secretKeyRef:\n  name: cubeyard-secrets\n  key: ${name}`],
  ];
  return (
    <Section title={t("usage.title")}>
      <div className={styles.usage}>
        {examples.map(([title, code]) => (
          <div key={title}>
            <h3>{title}</h3>
            <pre tabIndex={0}>{code}</pre>
          </div>
        ))}
        <div>
          <h3>{t("usage.logs")}</h3>
          <p className="quiet">{t("usage.masking")}</p>
        </div>
      </div>
    </Section>
  );
}
