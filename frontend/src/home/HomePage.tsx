import { PlusOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { NoClusterNotice } from "@/projects/Clusters";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { NewestPipelines, NewestRuns } from "./Activity";
import { FirstSteps, SampleButton, Welcome } from "./FirstSteps";
import styles from "./home.module.css";
import { useNewestRuns } from "./queries";
import { useText } from "./text";

export function HomePage() {
  const t = useText();
  const navigate = useNavigate();
  const { name, description } = useProject();
  const mayChange = useCan("developer");
  const anyRuns = useNewestRuns(name, []);
  const used = Boolean(anyRuns.data?.items.length);

  const actions = mayChange && used && (
    <>
      <SampleButton />
      <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => navigate(paths.newPipeline(name))}>
        {t("newPipeline")}
      </Button>
    </>
  );
  return (
    <Page
      title={name}
      description={
        description && (
          <span className={styles.description} title={description}>
            {description}
          </span>
        )
      }
      actions={actions}
    >
      <NoClusterNotice />
      <Loaded query={anyRuns}>
        {() =>
          used || !mayChange ? (
            <div className={styles.activity}>
              <NewestRuns title={t("active")} none={t("noActive")} phases={["Pending", "Running"]} />
              <NewestRuns title={t("failed")} none={t("noFailed")} phases={["Failed", "Error"]} />
              <NewestPipelines />
              <NewestRuns title={t("succeeded")} none={t("noSucceeded")} phases={["Succeeded"]} />
            </div>
          ) : (
            <>
              <Welcome />
              <FirstSteps />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
