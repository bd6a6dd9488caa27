/* Discriminative training of a Gaussian mixture classifier, by maximum mutual information. */
#pragma once

#include "train/classifiers/examples.h"

/* Adjusts the means and weights of the uncalibrated @classifier by stochastic gradient descent on the cross
 * entropy of the examples outside @held_out_fold. The covariances are unchanged. */
void descant_refine_discriminatively(const DescantExamples *examples, guint held_out_fold,
                                     DescantClassifier *classifier);
