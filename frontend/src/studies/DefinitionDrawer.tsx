import { DownloadOutlined } from "@ant-design/icons";
import { Button, Drawer } from "antd";
import { CodeEditor } from "@/ui/CodeEditor";
import { saveAs } from "@/ui/download";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import type { Study } from "./model";
import { useDefinition } from "./queries";
import { useText } from "./text";

export function DefinitionDrawer({ study, onClose }: { study: Study; onClose: () => void }) {
  const [t, common] = [useText(), useCommonText()];
  const query = useDefinition(study.id);
  const download = (
    <Button
      disabled={!query.data}
      icon={<DownloadOutlined aria-hidden />}
      onClick={() => saveAs(new Blob([query.data ?? ""]), `${study.name}.json`)}
    >
      {common("download")}
    </Button>
  );
  return (
    <Drawer
      open
      size={640}
      title={t("definition.title")}
      extra={download}
      styles={{ body: { padding: 0 } }}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(text) => <CodeEditor fill language="json" label={t("definition.title")} value={text} />}
      </Loaded>
    </Drawer>
  );
}
