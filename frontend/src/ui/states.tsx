import { WarningOutlined } from "@ant-design/icons";
import type { UseQueryResult } from "@tanstack/react-query";
import { Button, Spin } from "antd";
import { Component, type ReactNode } from "react";
import { ApiError } from "@/api/client";
import { useErrorMessage } from "./errors";
import { useCommonText } from "./text";
import styles from "./ui.module.css";

export function Loading() {
  return (
    <div className={`${styles.state} ${styles.late}`} role="status" aria-label={useCommonText()("loading")}>
      <Spin />
    </div>
  );
}

interface EmptyProps {
  icon?: ReactNode;
  title: ReactNode;
  description?: ReactNode;
  /** The buttons for the first step. */
  children?: ReactNode;
}

export function Empty({ icon, title, description, children }: EmptyProps) {
  return (
    <div className={styles.state}>
      {icon && (
        <div aria-hidden className={styles.stateIcon}>
          {icon}
        </div>
      )}
      <h2>{title}</h2>
      {description && <p>{description}</p>}
      {children && <div className={styles.stateActions}>{children}</div>}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: unknown; onRetry?: () => unknown }) {
  const t = useCommonText();
  const signedOut = error instanceof ApiError && error.status === 401;
  return (
    <div role="alert" className={styles.failure}>
      <Empty icon={<WarningOutlined />} title={t("failed")} description={useErrorMessage()(error)}>
        {signedOut ? (
          <Button href={`/login/?next=${encodeURIComponent(location.pathname + location.search)}`}>
            {t("signIn")}
          </Button>
        ) : (
          onRetry && <Button onClick={() => onRetry()}>{t("retry")}</Button>
        )}
      </Empty>
    </div>
  );
}

/** The loading and error states of a query. Data that is on the page stays when a refresh fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} onRetry={query.refetch} /> : <Loading />;
}

/** Keeps a failure to render from taking the rest of the page with it. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failure?: { error: unknown } }> {
  override state: { failure?: { error: unknown } } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: { error } };
  }

  override render() {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return <Failure error={failure.error} onRetry={() => this.setState({ failure: undefined })} />;
  }
}
